// Dear ImGui's widgets, for C.
#include "sandbox/ui/ui.h"

#include <cstdio>
#include <cstring>
#include <imgui.h>

namespace
{

const float LABEL_SHARE = 0.43f;

// A press that moves less than this is a click.
const float CLICK_SLACK = 4;

void (*watcher)(void *user, const char *label, ui_rect place);
void *watcher_user;
float next_width;

ImU32 packed(uint32_t color)
{
    return IM_COL32(color >> 24, color >> 16 & 255, color >> 8 & 255, color & 255);
}

ImVec2 own(ui_point p)
{
    return {p.x, p.y};
}

ui_point plain(ImVec2 p)
{
    return {p.x, p.y};
}

ui_rect last_place()
{
    return {ImGui::GetItemRectMin().x, ImGui::GetItemRectMin().y, ImGui::GetItemRectSize().x,
            ImGui::GetItemRectSize().y};
}

bool noted(const char *label, bool result)
{
    if (watcher && ImGui::IsItemVisible())
        watcher(watcher_user, label, last_place());
    return result;
}

// Writes a label on the left, and returns it in a form that the widget does not show again.
const char *labelled(const char *label)
{
    static char hidden[256];
    const char *end = strstr(label, "##");
    if (end != label) {
        const float start = ImGui::GetCursorPosX(), room = ImGui::GetContentRegionAvail().x;
        ImGui::AlignTextToFramePadding();
        ImGui::TextUnformatted(label, end);
        ImGui::SameLine();
        if (next_width == 0 && ImGui::GetCursorPosX() < start + LABEL_SHARE * room)
            ImGui::SetCursorPosX(start + LABEL_SHARE * room);
    }
    ImGui::SetNextItemWidth(next_width != 0 ? next_width : -1);
    next_width = 0;
    snprintf(hidden, sizeof hidden, "##%s", label);
    return hidden;
}

} // namespace

void ui_watch(void (*note)(void *user, const char *label, ui_rect place), void *user)
{
    watcher = note;
    watcher_user = user;
}

void ui_begin_panel(const char *name, ui_rect place, ui_panel_kind kind)
{
    ImGui::SetNextWindowPos({place.x, place.y});
    ImGui::SetNextWindowSize({place.width, place.height});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, kind == UI_CLEAR ? ImVec2(0, 0) : ImVec2(8, 6));
    ImGui::Begin(
        name, nullptr,
        ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
            ImGuiWindowFlags_NoBringToFrontOnFocus | ImGuiWindowFlags_NoFocusOnAppearing |
            (kind == UI_PANEL ? 0 : ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse) |
            (kind == UI_CLEAR ? ImGuiWindowFlags_NoBackground : 0));
    ImGui::PopStyleVar();
}

void ui_end_panel()
{
    ImGui::End();
}

bool ui_begin_dialog(const char *title, float width)
{
    const ImVec2 size = ImGui::GetIO().DisplaySize;
    if (!ImGui::IsPopupOpen(title))
        ImGui::OpenPopup(title);
    ImGui::SetNextWindowPos({(size.x - width) / 2, size.y / 7});
    ImGui::SetNextWindowSize({width, 0});
    return ImGui::BeginPopupModal(title, nullptr, ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
}

void ui_end_dialog(bool closes)
{
    if (closes)
        ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
}

void ui_begin_list(const char *name, float height)
{
    ImGui::BeginChild(name, {0, height}, true);
}

void ui_end_list()
{
    ImGui::EndChild();
}

void ui_scroll_here()
{
    ImGui::SetScrollHereY();
}

bool ui_section(const char *title, bool starts_open)
{
    ImGui::Spacing();
    return noted(title, ImGui::CollapsingHeader(title, starts_open ? ImGuiTreeNodeFlags_DefaultOpen : 0));
}

void ui_same_line(float gap)
{
    ImGui::SameLine(0, ImGui::GetStyle().ItemSpacing.x + gap);
}

void ui_push_id(size_t id)
{
    ImGui::PushID(int(id));
}

void ui_pop_id()
{
    ImGui::PopID();
}

void ui_begin_disabled(bool disabled)
{
    ImGui::BeginDisabled(disabled);
}

void ui_end_disabled()
{
    ImGui::EndDisabled();
}

bool ui_is_editing()
{
    return ImGui::IsAnyItemActive();
}

void ui_text(uint32_t color, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    ImGui::PushStyleColor(ImGuiCol_Text, packed(color));
    ImGui::TextWrappedV(format, values);
    ImGui::PopStyleColor();
    va_end(values);
}

void ui_progress(float share, float width, const char *text)
{
    ImGui::ProgressBar(share, {width, ImGui::GetTextLineHeight()}, "");
    ui_write({ImGui::GetItemRectMax().x + 8, ImGui::GetItemRectMin().y}, 0, UI_PLAIN, text);
}

void ui_tip(const char *text)
{
    if (!ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled) || ImGui::IsAnyItemActive())
        return;
    ImGui::BeginTooltip();
    ImGui::PushTextWrapPos(320);
    ImGui::TextUnformatted(text);
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
}

bool ui_right_clicked()
{
    return ImGui::IsItemClicked(ImGuiMouseButton_Right);
}

bool ui_double_clicked()
{
    return ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
}

bool ui_button(const char *label, bool is_lit, float width)
{
    const ImGuiStyle &style = ImGui::GetStyle();
    const float room =
        ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - ImGui::GetCursorStartPos().x;
    if (width > 0 && width <= 1)
        width = width * (room + style.ItemSpacing.x) - style.ItemSpacing.x;
    ImGui::PushStyleColor(ImGuiCol_Button, style.Colors[is_lit ? ImGuiCol_ButtonActive : ImGuiCol_Button]);
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered,
                          style.Colors[is_lit ? ImGuiCol_ButtonActive : ImGuiCol_ButtonHovered]);
    const bool pressed = ImGui::Button(label, {width, 0});
    ImGui::PopStyleColor(2);
    return noted(label, pressed);
}

bool ui_tick(const char *label, bool *value)
{
    return noted(label, ImGui::Checkbox(label, value));
}

bool ui_item(const char *label, bool is_selected, uint32_t color)
{
    ImGui::PushStyleColor(ImGuiCol_Text, packed(color));
    const bool picked = ImGui::Selectable(label, is_selected);
    ImGui::PopStyleColor();
    return noted(label, picked);
}

bool ui_begin_branch(const char *label, ui_branch style, bool *clicked)
{
    if (style.must_open)
        ImGui::SetNextItemOpen(true);
    ImGui::PushStyleColor(ImGuiCol_Text, packed(style.color));
    ImGui::PushStyleColor(ImGuiCol_Header, ImGui::GetStyle().Colors[ImGuiCol_HeaderHovered]);
    const bool is_open =
        ImGui::TreeNodeEx(label, ImGuiTreeNodeFlags_OpenOnArrow | ImGuiTreeNodeFlags_SpanFullWidth |
                                     (style.is_leaf ? ImGuiTreeNodeFlags_Leaf : 0) |
                                     (style.is_selected ? ImGuiTreeNodeFlags_Selected : 0) |
                                     (style.starts_open ? ImGuiTreeNodeFlags_DefaultOpen : 0));
    ImGui::PopStyleColor(2);
    *clicked = ImGui::IsItemClicked() && !ImGui::IsItemToggledOpen();
    return noted(label, is_open);
}

void ui_end_branch()
{
    ImGui::TreePop();
}

void ui_next_width(float width)
{
    next_width = width;
}

bool ui_flag(const char *label, bool *value)
{
    return noted(label, ImGui::Checkbox(labelled(label), value));
}

bool ui_slider(const char *label, double *value, double low, double high, const char *format,
               bool logarithmic)
{
    return noted(label, ImGui::SliderScalar(labelled(label), ImGuiDataType_Double, value, &low, &high, format,
                                            logarithmic ? ImGuiSliderFlags_Logarithmic : 0));
}

bool ui_numbers(const char *label, double *values, int count, double step)
{
    return noted(label, ImGui::DragScalarN(labelled(label), ImGuiDataType_Double, values, count, float(step),
                                           nullptr, nullptr, "%.3f"));
}

bool ui_color(const char *label, float srgb[3])
{
    return noted(label, ImGui::ColorEdit3(labelled(label), srgb,
                                          ImGuiColorEditFlags_DisplayHex | ImGuiColorEditFlags_NoOptions));
}

bool ui_begin_combo(const char *label, const char *shown)
{
    return ImGui::BeginCombo(labelled(label), shown, ImGuiComboFlags_HeightLarge) || noted(label, false);
}

void ui_end_combo()
{
    ImGui::EndCombo();
}

bool ui_line_edit(const char *label, char *text, size_t size, bool is_entry, bool focus)
{
    const char *hidden = labelled(label);
    if (focus)
        ImGui::SetKeyboardFocusHere();
    return noted(label, ImGui::InputText(hidden, text, size,
                                         is_entry ? ImGuiInputTextFlags_EnterReturnsTrue |
                                                        ImGuiInputTextFlags_AutoSelectAll
                                                  : 0));
}

ui_pointer ui_canvas(const char *name, float height)
{
    const ImGuiIO &io = ImGui::GetIO();
    const ImVec2 room = ImGui::GetContentRegionAvail();
    ImGui::InvisibleButton(name,
                           {room.x > 1 ? room.x : 1, height > 0   ? height
                                                     : room.y > 1 ? room.y
                                                                  : 1},
                           ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight |
                               ImGuiButtonFlags_MouseButtonMiddle);
    ui_pointer mouse = {};
    for (int i = 2; i >= 0; i--)
        mouse.button = io.MouseDown[i] || ImGui::IsMouseReleased(i) ? i : mouse.button;
    mouse.area = last_place();
    mouse.at = plain(io.MousePos);
    mouse.moved = plain(io.MouseDelta);
    mouse.start = plain(io.MouseClickedPos[mouse.button]);
    mouse.is_over = noted(name, ImGui::IsItemHovered());
    mouse.pressed = ImGui::IsItemActivated();
    mouse.is_down = ImGui::IsItemActive();
    mouse.released = ImGui::IsItemDeactivated();
    mouse.has_dragged = io.MouseDragMaxDistanceSqr[mouse.button] > CLICK_SLACK * CLICK_SLACK;
    mouse.wheel = mouse.is_over ? io.MouseWheel : 0;
    return mouse;
}

void ui_fill(ui_rect area, uint32_t color)
{
    ImGui::GetWindowDrawList()->AddRectFilled({area.x, area.y}, {area.x + area.width, area.y + area.height},
                                              packed(color));
}

void ui_line(ui_point from, ui_point to, float width, uint32_t color)
{
    ImGui::GetWindowDrawList()->AddLine(own(from), own(to), packed(color), width);
}

void ui_disc(ui_point centre, float radius, uint32_t color)
{
    ImGui::GetWindowDrawList()->AddCircleFilled(own(centre), radius, packed(color));
}

ui_point ui_write(ui_point at, float width, uint32_t color, const char *text)
{
    ImGui::GetWindowDrawList()->AddText(nullptr, 0, own(at), packed(color), text, nullptr, width);
    return plain(ImGui::CalcTextSize(text, nullptr, false, width));
}
