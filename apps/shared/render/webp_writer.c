// Encodes rendered frames as an animated WebP.
#include "shared/render/webp_writer.h"

#include <webp/encode.h>
#include <webp/mux.h>

// libwebp's quality, from 0 to 100, and its method, from 0 (the fastest) to 6.
#define QUALITY 65
#define EFFORT 2

static sunder_result fail_to_encode(sunder_context *context)
{
    return sunder_context_fail(context, SUNDER_FILE_ERROR, "libwebp cannot encode the animated picture");
}

sunder_result webp_writer_add_frame(sunder_context *context, webp_writer *writer, const gl_renderer *renderer,
                                    const render_frame *frame)
{
    WebPConfig config;
    WebPPicture picture;
    WebPAnimEncoderOptions options;
    if (!writer->encoder && WebPAnimEncoderOptionsInit(&options)) {
        // Key frames only, since looking for anything smaller encodes each one several times.
        options.kmax = 1;
        writer->encoder = WebPAnimEncoderNew(writer->width, writer->height, &options);
    }
    if (!writer->encoder || !WebPConfigPreset(&config, WEBP_PRESET_PHOTO, QUALITY) ||
        !WebPPictureInit(&picture))
        return fail_to_encode(context);
    config.method = EFFORT;
    picture.use_argb = 1;
    picture.width = frame->width;
    picture.height = frame->height;
    uint8_t *pixels = renderer_read_pixels(renderer);
    bool added = WebPPictureImportRGB(&picture, pixels, 3 * frame->width) &&
                 WebPPictureRescale(&picture, writer->width, writer->height) &&
                 WebPAnimEncoderAdd(writer->encoder, &picture, (int)lround(1000 * frame->time), &config);
    WebPPictureFree(&picture);
    free(pixels);
    return added ? SUNDER_OK : fail_to_encode(context);
}

sunder_result webp_writer_save(sunder_context *context, webp_writer *writer, double end, const char *path)
{
    WebPData file;
    WebPDataInit(&file);
    if (!WebPAnimEncoderAdd(writer->encoder, NULL, (int)lround(1000 * end), NULL) ||
        !WebPAnimEncoderAssemble(writer->encoder, &file))
        return fail_to_encode(context);
    sunder_result result = sunder_bytes_export(context, file.bytes, file.size, path);
    WebPDataClear(&file);
    return result;
}

void webp_writer_free(webp_writer *writer)
{
    WebPAnimEncoderDelete(writer->encoder);
    writer->encoder = NULL;
}
