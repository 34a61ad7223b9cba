// Dear ImGui's widgets, for C.
#include "sandbox/ui/ui.h"

#include <cstdio>
#include <cstring>
#include <imgui.h>
#include <math.h>

namespace
{

const float LABEL_WIDTH_FRACTION = 0.43f;

// A press that moves less than this is a click.
const float CLICK_TOLERANCE = 4;

void (*watcher)(void *user, const char *label, ui_rect rect);
void *watcher_user;
float next_width;

ImU32 to_imgui_color(uint32_t color)
{
    return IM_COL32(color >> 24, color >> 16 & 255, color >> 8 & 255, color & 255);
}

ImVec2 to_imgui(ui_point p)
{
    return {p.x, p.y};
}

ui_point from_imgui(ImVec2 p)
{
    return {p.x, p.y};
}

ui_rect last_item_rect()
{
    return {ImGui::GetItemRectMin().x, ImGui::GetItemRectMin().y, ImGui::GetItemRectSize().x,
            ImGui::GetItemRectSize().y};
}

// Reports the last widget to the watcher, and returns `result`.
bool report_widget(const char *label, bool result)
{
    if (watcher && ImGui::IsItemVisible())
        watcher(watcher_user, label, last_item_rect());
    return result;
}

// Writes a label on the left, and returns it in a form that the widget does not show again.
const char *draw_label(const char *label)
{
    static char hidden[256];
    const char *end = strstr(label, "##");
    if (end != label) {
        const float start = ImGui::GetCursorPosX(), available = ImGui::GetContentRegionAvail().x;
        ImGui::AlignTextToFramePadding();
        ImGui::TextUnformatted(label, end);
        ImGui::SameLine();
        if (next_width == 0 && ImGui::GetCursorPosX() < start + LABEL_WIDTH_FRACTION * available)
            ImGui::SetCursorPosX(start + LABEL_WIDTH_FRACTION * available);
    }
    ImGui::SetNextItemWidth(next_width != 0 ? next_width : -1);
    next_width = 0;
    snprintf(hidden, sizeof hidden, "##%s", label);
    return hidden;
}

} // namespace

void ui_watch(void (*on_widget)(void *user, const char *label, ui_rect rect), void *user)
{
    watcher = on_widget;
    watcher_user = user;
}

void ui_begin_panel(const char *name, ui_rect rect, ui_panel_kind kind)
{
    ImGui::SetNextWindowPos({rect.x, rect.y});
    ImGui::SetNextWindowSize({rect.width, rect.height});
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
    return report_widget(title,
                         ImGui::CollapsingHeader(title, starts_open ? ImGuiTreeNodeFlags_DefaultOpen : 0));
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
    ImGui::PushStyleColor(ImGuiCol_Text, to_imgui_color(color));
    ImGui::TextWrappedV(format, values);
    ImGui::PopStyleColor();
    va_end(values);
}

void ui_progress(float fraction, float width, const char *text)
{
    ImGui::ProgressBar(fraction, {width, ImGui::GetTextLineHeight()}, "");
    ui_draw_text({ImGui::GetItemRectMax().x + 8, ImGui::GetItemRectMin().y}, 0, UI_PLAIN, text);
}

void ui_tooltip(const char *text)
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

bool ui_button(const char *label, bool is_active, float width)
{
    const ImGuiStyle &style = ImGui::GetStyle();
    const float available =
        ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - ImGui::GetCursorStartPos().x;
    if (width > 0 && width <= 1)
        width = width * (available + style.ItemSpacing.x) - style.ItemSpacing.x;
    ImGui::PushStyleColor(ImGuiCol_Button, style.Colors[is_active ? ImGuiCol_ButtonActive : ImGuiCol_Button]);
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered,
                          style.Colors[is_active ? ImGuiCol_ButtonActive : ImGuiCol_ButtonHovered]);
    const bool pressed = ImGui::Button(label, {width, 0});
    ImGui::PopStyleColor(2);
    return report_widget(label, pressed);
}

bool ui_grid_button(const char *label, bool is_active, size_t index, size_t columns)
{
    if (index % columns)
        ui_same_line(0);
    return ui_button(label, is_active, 1 / float(columns));
}

bool ui_checkbox(const char *label, bool *value)
{
    return report_widget(label, ImGui::Checkbox(label, value));
}

bool ui_selectable(const char *label, bool is_selected, uint32_t color)
{
    ImGui::PushStyleColor(ImGuiCol_Text, to_imgui_color(color));
    const bool picked = ImGui::Selectable(label, is_selected);
    ImGui::PopStyleColor();
    return report_widget(label, picked);
}

bool ui_begin_tree_node(const char *label, ui_tree_style style, bool *clicked)
{
    if (style.must_open)
        ImGui::SetNextItemOpen(true);
    ImGui::PushStyleColor(ImGuiCol_Text, to_imgui_color(style.color));
    ImGui::PushStyleColor(ImGuiCol_Header, ImGui::GetStyle().Colors[ImGuiCol_HeaderHovered]);
    const bool is_open = ImGui::TreeNodeEx(
        label, ImGuiTreeNodeFlags_OpenOnArrow | ImGuiTreeNodeFlags_SpanFullWidth |
                   (style.is_leaf ? ImGuiTreeNodeFlags_Leaf : 0) |
                   (style.is_selected ? ImGuiTreeNodeFlags_Selected : 0) | ImGuiTreeNodeFlags_DefaultOpen);
    ImGui::PopStyleColor(2);
    *clicked = ImGui::IsItemClicked() && !ImGui::IsItemToggledOpen();
    return report_widget(label, is_open);
}

void ui_end_tree_node()
{
    ImGui::TreePop();
}

void ui_next_width(float width)
{
    next_width = width;
}

bool ui_labelled_checkbox(const char *label, bool *value)
{
    return report_widget(label, ImGui::Checkbox(draw_label(label), value));
}

bool ui_slider(const char *label, double *value, double low, double high, const char *format,
               bool logarithmic)
{
    return report_widget(label,
                         ImGui::SliderScalar(draw_label(label), ImGuiDataType_Double, value, &low, &high,
                                             format, logarithmic ? ImGuiSliderFlags_Logarithmic : 0));
}

bool ui_numbers(const char *label, double *values, int count, double step)
{
    return report_widget(label, ImGui::DragScalarN(draw_label(label), ImGuiDataType_Double, values, count,
                                                   float(step), nullptr, nullptr, "%.3f"));
}

bool ui_color(const char *label, float srgb[3])
{
    return report_widget(label,
                         ImGui::ColorEdit3(draw_label(label), srgb,
                                           ImGuiColorEditFlags_DisplayHex | ImGuiColorEditFlags_NoOptions));
}

bool ui_begin_combo(const char *label, const char *current)
{
    return ImGui::BeginCombo(draw_label(label), current, ImGuiComboFlags_HeightLarge) ||
           report_widget(label, false);
}

void ui_end_combo()
{
    ImGui::EndCombo();
}

bool ui_line_edit(const char *label, char *text, size_t size, bool needs_enter, bool focus)
{
    const char *hidden = draw_label(label);
    if (focus)
        ImGui::SetKeyboardFocusHere();
    const int enter_flags = ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll;
    return report_widget(label, ImGui::InputText(hidden, text, size, needs_enter ? enter_flags : 0));
}

ui_pointer ui_canvas(const char *name, float height)
{
    const ImGuiIO &io = ImGui::GetIO();
    const ImVec2 available = ImGui::GetContentRegionAvail();
    const ImVec2 size = {fmaxf(available.x, 1), height > 0 ? height : fmaxf(available.y, 1)};
    ImGui::InvisibleButton(name, size,
                           ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight |
                               ImGuiButtonFlags_MouseButtonMiddle);
    ui_pointer mouse = {};
    for (int i = 2; i >= 0; i--)
        mouse.button = io.MouseDown[i] || ImGui::IsMouseReleased(i) ? i : mouse.button;
    mouse.area = last_item_rect();
    mouse.at = from_imgui(io.MousePos);
    mouse.moved = from_imgui(io.MouseDelta);
    mouse.start = from_imgui(io.MouseClickedPos[mouse.button]);
    mouse.is_over = report_widget(name, ImGui::IsItemHovered());
    mouse.pressed = ImGui::IsItemActivated();
    mouse.is_down = ImGui::IsItemActive();
    mouse.released = ImGui::IsItemDeactivated();
    mouse.has_dragged = io.MouseDragMaxDistanceSqr[mouse.button] > CLICK_TOLERANCE * CLICK_TOLERANCE;
    mouse.wheel = mouse.is_over ? io.MouseWheel : 0;
    return mouse;
}

void ui_draw_rect(ui_rect area, uint32_t color)
{
    ImGui::GetWindowDrawList()->AddRectFilled({area.x, area.y}, {area.x + area.width, area.y + area.height},
                                              to_imgui_color(color));
}

void ui_draw_line(ui_point from, ui_point to, float width, uint32_t color)
{
    ImGui::GetWindowDrawList()->AddLine(to_imgui(from), to_imgui(to), to_imgui_color(color), width);
}

void ui_draw_disc(ui_point centre, float radius, uint32_t color)
{
    ImGui::GetWindowDrawList()->AddCircleFilled(to_imgui(centre), radius, to_imgui_color(color));
}

ui_point ui_draw_text(ui_point at, float width, uint32_t color, const char *text)
{
    ImGui::GetWindowDrawList()->AddText(nullptr, 0, to_imgui(at), to_imgui_color(color), text, nullptr,
                                        width);
    return from_imgui(ImGui::CalcTextSize(text, nullptr, false, width));
}
