// Feeds SDL's events to Dear ImGui, and draws its lists with OpenGL.
#include "sandbox/ui/ui.h"

#include <SDL.h>
#include <epoxy/gl.h>
#include <imgui.h>

namespace
{

// A layout settles within this many frames of an event.
const int SETTLING_FRAMES = 4;

const char *const FONTS[] = {"/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf",
                             "/usr/share/fonts/TTF/DejaVuSans.ttf",
                             "/usr/share/fonts/dejavu-sans-fonts/DejaVuSans.ttf"};

const char *const SHADERS[] = {R"(#version 330 core
layout(location = 0) in vec2 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 color;
uniform vec2 size;
out vec2 at;
out vec4 tint;
void main() { at = uv; tint = color; gl_Position = vec4((position / size * 2 - 1) * vec2(1, -1), 0, 1); })",
                               R"(#version 330 core
uniform sampler2D font;
in vec2 at;
in vec4 tint;
out vec4 result;
void main() { result = tint * textureLod(font, at, 0); })"};

const struct {
    ImGuiKey imgui_key;
    SDL_Keycode code;
} KEYS[] = {{ImGuiKey_Tab, SDLK_TAB},
            {ImGuiKey_LeftArrow, SDLK_LEFT},
            {ImGuiKey_RightArrow, SDLK_RIGHT},
            {ImGuiKey_UpArrow, SDLK_UP},
            {ImGuiKey_DownArrow, SDLK_DOWN},
            {ImGuiKey_Home, SDLK_HOME},
            {ImGuiKey_End, SDLK_END},
            {ImGuiKey_Delete, SDLK_DELETE},
            {ImGuiKey_Backspace, SDLK_BACKSPACE},
            {ImGuiKey_Enter, SDLK_RETURN},
            {ImGuiKey_Enter, SDLK_KP_ENTER},
            {ImGuiKey_Escape, SDLK_ESCAPE},
            {ImGuiKey_A, SDLK_a},
            {ImGuiKey_C, SDLK_c},
            {ImGuiKey_V, SDLK_v},
            {ImGuiKey_X, SDLK_x},
            {ImGuiKey_Y, SDLK_y},
            {ImGuiKey_Z, SDLK_z}};

struct {
    SDL_Window *window;
    GLuint program, vertex_array, buffers[2], font;
    char *dropped, *pasted;
    Uint64 last_tick, panels_hash;
    int quiet_frames;
    uint32_t releases;
    Uint16 modifiers;
} state;

// Dear ImGui 1.87 replaced its arrays of keys by events.
void set_key(ImGuiIO &io, SDL_Keycode code, bool down)
{
    const bool control = state.modifiers & KMOD_CTRL, shift = state.modifiers & KMOD_SHIFT;
#if IMGUI_VERSION_NUM >= 18900
    io.ConfigInputTrickleEventQueue = false;
    io.AddKeyEvent(ImGuiMod_Ctrl, control);
    io.AddKeyEvent(ImGuiMod_Shift, shift);
    for (const auto &key : KEYS)
        if (key.code == code)
            io.AddKeyEvent(key.imgui_key, down);
#else
    io.KeyCtrl = control;
    io.KeyShift = shift;
    for (const auto &key : KEYS)
        if (key.code == code)
            io.KeysDown[io.KeyMap[key.imgui_key] = key.imgui_key] = down;
#endif
}

void handle_event(const SDL_Event &event, ui_input &input)
{
    ImGuiIO &io = ImGui::GetIO();
    input.quit |= event.type == SDL_QUIT;
    if (event.type == SDL_WINDOWEVENT) {
        state.panels_hash = 0;
    } else if (event.type == SDL_DROPFILE) {
        input.dropped = state.dropped = event.drop.file;
    } else if (event.type == SDL_TEXTINPUT) {
        io.AddInputCharactersUTF8(event.text.text);
    } else if (event.type == SDL_MOUSEMOTION) {
        io.MousePos = ImVec2(float(event.motion.x), float(event.motion.y));
    } else if (event.type == SDL_MOUSEWHEEL) {
        io.MouseWheel += float(event.wheel.y);
    } else if (event.type == SDL_MOUSEBUTTONDOWN || event.type == SDL_MOUSEBUTTONUP) {
        const int IMGUI_BUTTONS[] = {ImGuiMouseButton_Left, ImGuiMouseButton_Middle, ImGuiMouseButton_Right};
        if (event.button.button >= SDL_BUTTON_LEFT && event.button.button <= SDL_BUTTON_RIGHT)
            io.MouseDown[IMGUI_BUTTONS[event.button.button - SDL_BUTTON_LEFT]] = event.button.state;
    } else if (event.type == SDL_KEYDOWN || event.type == SDL_KEYUP) {
        const SDL_Keycode code = event.key.keysym.sym;
        const SDL_Scancode scancode = event.key.keysym.scancode;
        state.modifiers = event.key.keysym.mod;
        set_key(io, code, event.key.state);
        // On some layouts the digits need Shift, so they are read by scancode.
        if (event.key.state && !event.key.repeat && code < 128 && (!io.WantTextInput || code == SDLK_ESCAPE))
            input.key = scancode >= SDL_SCANCODE_1 && scancode <= SDL_SCANCODE_9
                            ? '1' + (scancode - SDL_SCANCODE_1)
                            : code;
    }
}

// Dear ImGui sees only the state at each frame, so however slow that is, a press has a frame to itself.
bool needs_own_frame(const SDL_Event &event)
{
    if (event.type != SDL_KEYDOWN && event.type != SDL_KEYUP)
        return event.type == SDL_MOUSEBUTTONDOWN || event.type == SDL_MOUSEBUTTONUP ||
               event.type == SDL_DROPFILE;
    const SDL_Keycode code = event.key.keysym.sym;
    const bool types = (code >= ' ' && code <= '~') || code == SDLK_LSHIFT || code == SDLK_RSHIFT;
    return !(types && ImGui::GetIO().WantTextInput && !(event.key.keysym.mod & KMOD_CTRL));
}

// Handles the queued events, and stops at one that needs its own frame.
void handle_events(ui_input &input)
{
    SDL_Event event;
    SDL_PumpEvents();
    for (bool is_first = true; SDL_PeepEvents(&event, 1, SDL_PEEKEVENT, SDL_FIRSTEVENT, SDL_LASTEVENT) > 0;
         is_first = false) {
        const bool is_alone = needs_own_frame(event);
        if (is_alone && !is_first)
            return;
        SDL_PeepEvents(&event, 1, SDL_GETEVENT, SDL_FIRSTEVENT, SDL_LASTEVENT);
        handle_event(event, input);
        state.releases += is_alone && (event.type == SDL_KEYUP || event.type == SDL_MOUSEBUTTONUP);
        state.quiet_frames = event.type == SDL_POLLSENTINEL ? state.quiet_frames : 0;
        if (is_alone)
            return;
    }
}

void create_font(ImGuiIO &io)
{
    for (const char *path : FONTS) {
        SDL_RWops *file = io.Fonts->Fonts.empty() ? SDL_RWFromFile(path, "rb") : nullptr;
        if (file && SDL_RWclose(file) == 0)
            io.Fonts->AddFontFromFileTTF(path, 15, nullptr, io.Fonts->GetGlyphRangesCyrillic());
    }
    unsigned char *pixels;
    int width, height;
    io.Fonts->GetTexDataAsRGBA32(&pixels, &width, &height);
    glGenTextures(1, &state.font);
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, state.font);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
}

void create_program()
{
    state.program = glCreateProgram();
    for (int i = 0; i < 2; i++) {
        const GLuint shader = glCreateShader(i ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        glShaderSource(shader, 1, &SHADERS[i], nullptr);
        glCompileShader(shader);
        glAttachShader(state.program, shader);
        glDeleteShader(shader);
    }
    glLinkProgram(state.program);
    glGenVertexArrays(1, &state.vertex_array);
    glGenBuffers(2, state.buffers);
    glBindVertexArray(state.vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, state.buffers[0]);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, state.buffers[1]);
    const size_t offsets[] = {offsetof(ImDrawVert, pos), offsetof(ImDrawVert, uv), offsetof(ImDrawVert, col)};
    for (GLuint i = 0; i < 3; i++) {
        glEnableVertexAttribArray(i);
        glVertexAttribPointer(
            i, i < 2 ? 2 : 4, i < 2 ? GL_FLOAT : GL_UNSIGNED_BYTE, i == 2, sizeof(ImDrawVert),
            reinterpret_cast<const void *>(offsets[i])); // NOLINT(performance-no-int-to-ptr)
    }
}

void set_style(ImGuiStyle &style)
{
    style.FrameRounding = style.GrabRounding = style.PopupRounding = 3;
    style.WindowBorderSize = 0;
    style.FramePadding = ImVec2(6, 3);
    style.ItemSpacing = ImVec2(5, 3);
    style.IndentSpacing = 9;
    style.ScrollbarSize = 11;
    const struct {
        ImU32 color;
        ImGuiCol slots[5];
    } PALETTE[] = {
        {IM_COL32(35, 37, 42, 255), {ImGuiCol_WindowBg, ImGuiCol_PopupBg, ImGuiCol_ChildBg}},
        {IM_COL32(22, 23, 27, 255), {ImGuiCol_FrameBg}},
        {IM_COL32(58, 62, 71, 255),
         {ImGuiCol_Button, ImGuiCol_Header, ImGuiCol_TitleBgActive, ImGuiCol_FrameBgHovered,
          ImGuiCol_FrameBgActive}},
        {IM_COL32(80, 86, 98, 255), {ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered, ImGuiCol_HeaderActive}},
        {IM_COL32(168, 98, 28, 255),
         {ImGuiCol_ButtonActive, ImGuiCol_SliderGrabActive, ImGuiCol_PlotHistogram}},
        {IM_COL32(125, 78, 32, 255), {ImGuiCol_SliderGrab}},
        {IM_COL32(245, 161, 66, 255), {ImGuiCol_CheckMark}},
        {IM_COL32(0, 0, 0, 120), {ImGuiCol_ModalWindowDimBg}}};
    for (const auto &entry : PALETTE)
        for (const ImGuiCol slot : entry.slots)
            if (slot != ImGuiCol_Text)
                style.Colors[slot] = ImGui::ColorConvertU32ToFloat4(entry.color);
}

// FNV-1a, a word at a time.
Uint64 hash_draw_data(const ImDrawData &data)
{
    Uint64 hash = 0xCBF29CE484222325;
    for (int i = 0; i < data.CmdListsCount; i++) {
        for (const ImDrawVert &vertex : data.CmdLists[i]->VtxBuffer) {
            Uint32 words[sizeof vertex / sizeof(Uint32)];
            SDL_memcpy(words, &vertex, sizeof words);
            for (const Uint32 word : words)
                hash = (hash ^ word) * 0x100000001B3;
        }
    }
    return hash;
}

void draw_list(const ImDrawList &list, float density, int height)
{
    glBufferData(GL_ARRAY_BUFFER, list.VtxBuffer.size_in_bytes(), list.VtxBuffer.Data, GL_STREAM_DRAW);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, list.IdxBuffer.size_in_bytes(), list.IdxBuffer.Data,
                 GL_STREAM_DRAW);
    for (const ImDrawCmd &draw : list.CmdBuffer) {
        const ImVec4 &clip = draw.ClipRect;
        if (clip.z <= clip.x || clip.w <= clip.y)
            continue;
        glScissor(GLint(clip.x * density), height - GLint(clip.w * density),
                  GLsizei((clip.z - clip.x) * density), GLsizei((clip.w - clip.y) * density));
        glDrawElementsBaseVertex(GL_TRIANGLES, GLsizei(draw.ElemCount),
                                 sizeof(ImDrawIdx) == 2 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT,
                                 // NOLINTNEXTLINE(performance-no-int-to-ptr)
                                 reinterpret_cast<const void *>(draw.IdxOffset * sizeof(ImDrawIdx)),
                                 GLint(draw.VtxOffset));
    }
}

} // namespace

void ui_open(SDL_Window *window)
{
    state = {};
    state.window = window;
    SDL_SetWindowMinimumSize(window, 1000, 600);
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    ImGui::CreateContext();
    ImGuiIO &io = ImGui::GetIO();
    io.IniFilename = nullptr;
    io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
    io.SetClipboardTextFn = [](void *, const char *text) { SDL_SetClipboardText(text); };
    io.GetClipboardTextFn = [](void *) -> const char * {
        SDL_free(state.pasted);
        return state.pasted = SDL_GetClipboardText();
    };
    set_style(ImGui::GetStyle());
    create_font(io);
    create_program();
}

// Its GPU objects are released with the window.
void ui_close()
{
    ImGui::DestroyContext();
    SDL_free(state.dropped);
    SDL_free(state.pasted);
}

void ui_set_title(const char *title)
{
    if (SDL_strcmp(title, SDL_GetWindowTitle(state.window)) != 0)
        SDL_SetWindowTitle(state.window, title);
}

ui_input ui_begin_frame(int milliseconds)
{
    ui_input input = {};
    SDL_free(state.dropped);
    state.dropped = nullptr;
    if (milliseconds > 0 && state.quiet_frames >= SETTLING_FRAMES)
        SDL_WaitEventTimeout(nullptr, milliseconds);
    state.quiet_frames += state.quiet_frames < SETTLING_FRAMES;
    handle_events(input);

    int width, height, pixels;
    SDL_GetWindowSize(state.window, &width, &height);
    SDL_GL_GetDrawableSize(state.window, &pixels, nullptr);
    const Uint64 now = SDL_GetPerformanceCounter();
    input.size = {float(width), float(height)};
    input.density = width > 0 && pixels > 0 ? float(pixels) / float(width) : 1;
    input.seconds =
        state.last_tick ? double(now - state.last_tick) / double(SDL_GetPerformanceFrequency()) : 0;
    input.control = state.modifiers & KMOD_CTRL;
    input.shift = state.modifiers & KMOD_SHIFT;
    input.alt = state.modifiers & KMOD_ALT;
    input.has_more =
        SDL_HasEvents(SDL_KEYDOWN, SDL_KEYUP) || SDL_HasEvents(SDL_MOUSEBUTTONDOWN, SDL_MOUSEBUTTONUP);
    input.is_idle = state.quiet_frames >= SETTLING_FRAMES;
    input.releases = state.releases;
    state.last_tick = now;

    ImGuiIO &io = ImGui::GetIO();
    io.DisplaySize = ImVec2(input.size.x, input.size.y);
    io.DisplayFramebufferScale = ImVec2(input.density, input.density);
    // A key must not seem to be held for as long as a slow frame took, or it would repeat.
    io.DeltaTime = SDL_clamp(float(input.seconds), 1e-4f, 0.1f);
    ImGui::NewFrame();
    return input;
}

void ui_wake(ui_input *input)
{
    state.quiet_frames = 0;
    input->is_idle = false;
}

void ui_finish_drawing()
{
    glFinish();
}

void ui_end_frame(ui_rect view, int columns, int rows, bool is_new)
{
    ImGui::Render();
    const ImDrawData &data = *ImGui::GetDrawData();
    const Uint64 hash = hash_draw_data(data);
    if (hash == state.panels_hash && !is_new)
        return;
    state.panels_hash = hash;
    const float density = data.FramebufferScale.x;
    const int height = int(data.DisplaySize.y * density), view_width = int(view.width * density),
              view_height = int(view.height * density), left = int(view.x * density),
              top = height - int(view.y * density);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glViewport(0, 0, int(data.DisplaySize.x * density), height);
    glClearColor(0.07f, 0.075f, 0.085f, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    if (columns > 0 && rows > 0)
        glBlitFramebuffer(0, 0, columns, rows, left, top - view_height, left + view_width, top,
                          GL_COLOR_BUFFER_BIT, GL_LINEAR);
    glDisable(GL_DEPTH_TEST);
    glEnable(GL_SCISSOR_TEST);
    glEnable(GL_BLEND);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    glUseProgram(state.program);
    glUniform2f(glGetUniformLocation(state.program, "size"), data.DisplaySize.x, data.DisplaySize.y);
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, state.font);
    glBindVertexArray(state.vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, state.buffers[0]);
    for (int i = 0; i < data.CmdListsCount; i++)
        draw_list(*data.CmdLists[i], density, height);
    glDisable(GL_BLEND);
    glDisable(GL_SCISSOR_TEST);
    SDL_GL_SwapWindow(state.window);
}
