#include "shared/render/flipbook.h"

#include <webp/encode.h>
#include <webp/mux.h>

// From 0 to 100, and from 0, the fastest, to 6.
#define QUALITY 65
#define EFFORT 2

static sunder_result refuse(sunder_context *context)
{
    return sunder_context_fail(context, SUNDER_FILE_ERROR, "libwebp cannot encode the animated picture");
}

sunder_result flipbook_add(sunder_context *context, flipbook *book, const renderer *painter,
                           const frame *shot)
{
    WebPConfig config;
    WebPPicture picture;
    WebPAnimEncoderOptions options;
    if (!book->encoder && WebPAnimEncoderOptionsInit(&options)) {
        // Key frames only, since looking for anything smaller encodes each one several times.
        options.kmax = 1;
        book->encoder = WebPAnimEncoderNew(book->width, book->height, &options);
    }
    if (!book->encoder || !WebPConfigPreset(&config, WEBP_PRESET_PHOTO, QUALITY) ||
        !WebPPictureInit(&picture))
        return refuse(context);
    config.method = EFFORT;
    picture.use_argb = 1;
    picture.width = shot->width;
    picture.height = shot->height;
    uint8_t *pixels = renderer_read(painter);
    bool added = WebPPictureImportRGB(&picture, pixels, 3 * shot->width) &&
                 WebPPictureRescale(&picture, book->width, book->height) &&
                 WebPAnimEncoderAdd(book->encoder, &picture, (int)lround(1000 * shot->time), &config);
    WebPPictureFree(&picture);
    free(pixels);
    return added ? SUNDER_OK : refuse(context);
}

sunder_result flipbook_save(sunder_context *context, flipbook *book, double end, const char *path)
{
    WebPData file;
    WebPDataInit(&file);
    if (!WebPAnimEncoderAdd(book->encoder, NULL, (int)lround(1000 * end), NULL) ||
        !WebPAnimEncoderAssemble(book->encoder, &file))
        return refuse(context);
    sunder_result result = sunder_bytes_export(context, file.bytes, file.size, path);
    WebPDataClear(&file);
    return result;
}

void flipbook_free(flipbook *book)
{
    WebPAnimEncoderDelete(book->encoder);
    book->encoder = NULL;
}
