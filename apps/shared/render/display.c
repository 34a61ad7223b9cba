// Opens an OpenGL context with SDL or headless EGL, and reads the window's input.
#include "shared/render/display.h"

#include <SDL.h>
#include <dlfcn.h>
#include <epoxy/egl.h>

// A press that moves less than this many pixels is a click.
#define CLICK_TOLERANCE 4

struct display {
    EGLDisplay headless;
    EGLContext headless_context;
    SDL_Window *window;
    SDL_GLContext window_context;
    Uint64 last_tick;
    int drag_pixels;
};

// Epoxy aborts if a library that it wants is not there.
static bool has_library(const char *name)
{
    return dlopen(name, RTLD_LAZY) != NULL;
}

static bool open_headless(display *screen)
{
    static const EGLint VERSION[] = {EGL_CONTEXT_MAJOR_VERSION,
                                     3,
                                     EGL_CONTEXT_MINOR_VERSION,
                                     3,
                                     EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                     EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                     EGL_NONE};
    if (!has_library("libEGL.so.1") || !(has_library("libOpenGL.so.0") || has_library("libGL.so.1")) ||
        !epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_base"))
        return false;
    screen->headless = epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_MESA_platform_surfaceless")
                           ? eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL)
                           : eglGetDisplay(EGL_DEFAULT_DISPLAY);
    if (!screen->headless || !eglInitialize(screen->headless, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API))
        return false;
    screen->headless_context = eglCreateContext(screen->headless, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, VERSION);
    return screen->headless_context &&
           eglMakeCurrent(screen->headless, EGL_NO_SURFACE, EGL_NO_SURFACE, screen->headless_context);
}

static bool open_window(display *screen, const char *title)
{
#ifdef __linux__
    // SDL would try Wayland, which complains aloud on a machine with no desktop.
    if (!getenv("DISPLAY") && !getenv("WAYLAND_DISPLAY") && !getenv("XDG_RUNTIME_DIR") &&
        !getenv("SDL_VIDEODRIVER"))
        return SDL_SetError("there is no display") == 0;
#endif
    if (SDL_Init(SDL_INIT_VIDEO) != 0)
        return false;
    // Without a display SDL falls back on drivers that show nothing.
    const char *driver = SDL_GetCurrentVideoDriver();
    if (strcmp(driver, "offscreen") == 0 || strcmp(driver, "dummy") == 0)
        return SDL_SetError("there is no display") == 0;
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
    screen->window = SDL_CreateWindow(title, SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, 1280, 720,
                                      SDL_WINDOW_OPENGL | SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    screen->window_context = screen->window ? SDL_GL_CreateContext(screen->window) : NULL;
    if (screen->window_context)
        SDL_GL_SetSwapInterval(1);
    return screen->window_context != NULL;
}

sunder_result display_open(sunder_context *context, const char *title, display **opened)
{
    display *screen = xcalloc(1, sizeof *screen);
    if (title ? open_window(screen, title) : open_headless(screen)) {
        *opened = screen;
        return SUNDER_OK;
    }
    char message[400] =
        "no OpenGL 3.3 through EGL; install Mesa (libegl1, libegl-mesa0, libopengl0 and libgl1-mesa-dri)";
    if (title)
        snprintf(message, sizeof message, "cannot open a window: %s", SDL_GetError());
    display_close(screen);
    return sunder_context_fail(context, SUNDER_FILE_ERROR, message);
}

void display_close(display *screen)
{
    if (!screen)
        return;
    if (screen->headless_context) {
        eglMakeCurrent(screen->headless, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        eglDestroyContext(screen->headless, screen->headless_context);
    }
    if (screen->window_context)
        SDL_GL_DeleteContext(screen->window_context);
    if (screen->window)
        SDL_DestroyWindow(screen->window);
    SDL_Quit();
    free(screen);
}

SDL_Window *display_window(const display *screen)
{
    return screen->window;
}

static void handle_event(display *screen, const SDL_Event *event, user_input *input)
{
    int width, height;
    SDL_GetWindowSize(screen->window, &width, &height);
    input->quit |=
        event->type == SDL_QUIT || (event->type == SDL_KEYDOWN && event->key.keysym.sym == SDLK_ESCAPE);
    input->toggled_pause ^=
        event->type == SDL_KEYDOWN && event->key.keysym.sym == SDLK_SPACE && !event->key.repeat;
    if (event->type == SDL_MOUSEWHEEL)
        input->wheel += event->wheel.y;
    if (event->type == SDL_MOUSEBUTTONDOWN)
        screen->drag_pixels = 0;
    if (event->type == SDL_MOUSEMOTION && event->motion.state) {
        screen->drag_pixels += abs(event->motion.xrel) + abs(event->motion.yrel);
        input->drag_x += (double)event->motion.xrel / height;
        input->drag_y -= (double)event->motion.yrel / height;
    }
    if (event->type == SDL_MOUSEBUTTONUP && event->button.button == SDL_BUTTON_LEFT &&
        screen->drag_pixels < CLICK_TOLERANCE) {
        input->clicked = true;
        input->click_x = (event->button.x - width / 2.0) / height;
        input->click_y = 0.5 - (double)event->button.y / height;
    }
}

user_input display_next_frame(display *screen)
{
    user_input input = {0};
    if (screen->last_tick)
        SDL_GL_SwapWindow(screen->window);
    for (SDL_Event event; SDL_PollEvent(&event);)
        handle_event(screen, &event, &input);
    const Uint8 *down = SDL_GetKeyboardState(NULL);
    input.steering = (down[SDL_SCANCODE_LEFT] || down[SDL_SCANCODE_A]) -
                     (down[SDL_SCANCODE_RIGHT] || down[SDL_SCANCODE_D]);
    SDL_GL_GetDrawableSize(screen->window, &input.width, &input.height);
    Uint64 now = SDL_GetPerformanceCounter();
    input.seconds =
        screen->last_tick ? (double)(now - screen->last_tick) / (double)SDL_GetPerformanceFrequency() : 0;
    screen->last_tick = now;
    return input;
}
