/* Places are percentages of the plot and sizes are pixels, so a chart fits any width without a script. */
#include "output/axis.h"

#include <math.h>

enum { N_COLOURS = 10, X_STEPS = 5, Y_STEPS = 6, MANY_POINTS = 300, NAME_PX = 22, BAR_PX = 14 };

typedef struct {
    lt_page *page;
    const lt_chart *chart;
    lt_axis_scale x, y;
    double slot; /* the x range that the bars of one place share */
    size_t n_bar_series;
} plot;

lt_series lt_guide_line(const double ends[4], const char *name)
{
    return (lt_series){
        .kind = LT_SERIES_LINE, .name = name, .count = 2, .x = ends, .y = ends + 2, .reference = true};
}

static double x_of(const lt_series *series, size_t i)
{
    return series->x ? series->x[i] : (double)i + 1;
}

static bool is_drawn(const lt_series *series, size_t i)
{
    return i < series->count && isfinite(x_of(series, i)) && isfinite(series->y[i]);
}

static bool has_interval(const lt_series *series, size_t i)
{
    return series->low && series->high && isfinite(series->low[i]) && isfinite(series->high[i]);
}

static double across(const plot *self, double x)
{
    return lt_axis_percent(&self->x, x);
}

static double down(const plot *self, double y)
{
    return 100 - lt_axis_percent(&self->y, y);
}

static void measure_bars(plot *self)
{
    for (const lt_series *series = self->chart->series; series < self->chart->series + self->chart->n_series;
         series++) {
        self->n_bar_series += series->kind == LT_SERIES_BARS;
        for (size_t i = 1; series->kind == LT_SERIES_BARS && i < series->count; i++) {
            double gap = fabs(x_of(series, i) - x_of(series, i - 1));
            self->slot = gap > 0 && (self->slot == 0 || gap < self->slot) ? gap : self->slot;
        }
    }
    if (self->n_bar_series > 0 && self->slot == 0)
        self->slot = 1;
}

static void fit_axes(plot *self)
{
    const lt_chart *chart = self->chart;
    bool from_zero = self->n_bar_series > 0 || chart->categories;
    double left = INFINITY, right = -INFINITY, bottom = from_zero ? 0 : INFINITY, top = -bottom;
    for (const lt_series *series = chart->series; series < chart->series + chart->n_series; series++) {
        for (size_t i = 0; i < series->count; i++) {
            if (!is_drawn(series, i))
                continue;
            left = fmin(left, x_of(series, i) - self->slot / 2);
            right = fmax(right, x_of(series, i) + self->slot / 2);
            bottom =
                fmin(bottom, has_interval(series, i) ? fmin(series->low[i], series->y[i]) : series->y[i]);
            top = fmax(top, has_interval(series, i) ? fmax(series->high[i], series->y[i]) : series->y[i]);
        }
    }
    lt_axis x = chart->x;
    if (x.min >= x.max && left < right)
        x = (lt_axis){.title = x.title, .min = left, .max = right, .time = x.time};
    self->x = lt_axis_fit(&x, left, right, X_STEPS);
    self->y = lt_axis_fit(&chart->y, bottom, top, chart->categories ? X_STEPS : Y_STEPS);
}

static void draw_segment(const plot *self, const char *style, double x1, double y1, double x2, double y2)
{
    lt_page_markup(self->page, "<line class=\"%s\" x1=\"%s%%\" y1=\"%s%%\" x2=\"%s%%\" y2=\"%s%%\"/>", style,
                   lt_figure_of(x1).text, lt_figure_of(y1).text, lt_figure_of(x2).text,
                   lt_figure_of(y2).text);
}

static void draw_ticks(const plot *self, const lt_axis_scale *scale, bool horizontal)
{
    for (size_t i = 0; i < scale->n_ticks; i++) {
        double at = lt_axis_percent(scale, scale->ticks[i]);
        double x = horizontal ? at : 0, y = horizontal ? 100 : 100 - at;
        draw_segment(self, "grid", x, y, horizontal ? x : 100, horizontal ? 0 : y);
        lt_page_markup(self->page, "<text class=\"%s\" x=\"%s%%\" y=\"%s%%\" dx=\"%d\" dy=\"%d\">%s</text>\n",
                       horizontal ? "x-tick" : "y-tick", lt_figure_of(x).text, lt_figure_of(y).text,
                       horizontal ? 0 : -8, horizontal ? 18 : 4, scale->labels[i]);
    }
    if (horizontal)
        draw_segment(self, "axis", 0, 100, 100, 100);
}

static void close_mark(const plot *self, const char *element, const lt_series *series, size_t i)
{
    if (series->labels && series->labels[i])
        lt_page_markup(self->page, "><title>%s</title></%s>\n", series->labels[i], element);
    else
        lt_page_markup(self->page, "/>\n");
}

static void draw_point(const plot *self, const lt_series *series, size_t i)
{
    double x = across(self, x_of(series, i));
    if (has_interval(series, i))
        draw_segment(self, "whisker", x, down(self, series->low[i]), x, down(self, series->high[i]));
    lt_page_markup(self->page, "<circle cx=\"%s%%\" cy=\"%s%%\" r=\"%s\"", lt_figure_of(x).text,
                   lt_figure_of(down(self, series->y[i])).text, series->count > MANY_POINTS ? "2.5" : "3.5");
    close_mark(self, "circle", series, i);
}

static void draw_box(const plot *self, const lt_series *series, size_t i, const double corners[4])
{
    lt_page_markup(
        self->page, "<rect x=\"%s%%\" y=\"%s%%\" width=\"%s%%\" height=\"%s%%\"",
        lt_figure_of(fmin(corners[0], corners[2])).text, lt_figure_of(fmin(corners[1], corners[3])).text,
        lt_figure_of(fabs(corners[2] - corners[0])).text, lt_figure_of(fabs(corners[3] - corners[1])).text);
    close_mark(self, "rect", series, i);
}

static void draw_bar(const plot *self, const lt_series *series, size_t i, size_t bars_before)
{
    double width = 0.8 * self->slot / (double)self->n_bar_series;
    double left = x_of(series, i) - 0.4 * self->slot + (double)bars_before * width,
           middle = across(self, left + width / 2);
    draw_box(
        self, series, i,
        (double[]){across(self, left), down(self, 0), across(self, left + width), down(self, series->y[i])});
    if (has_interval(series, i))
        draw_segment(self, "whisker", middle, down(self, series->low[i]), middle,
                     down(self, series->high[i]));
}

static void add_vertex(const plot *self, GString *path, bool first, double x, double y)
{
    g_string_append_printf(path, "%c%s %s", first ? 'M' : 'L', lt_figure_of(across(self, x)).text,
                           lt_figure_of(down(self, y)).text);
}

/* A path cannot take percentages, so it lies in a square that is stretched over the plot. */
static void draw_line(const plot *self, const lt_series *series)
{
    g_autoptr(GString) line = g_string_new(NULL), band = g_string_new(NULL);
    for (size_t i = 0; i < series->count; i++) {
        if (!is_drawn(series, i))
            continue;
        bool joined = is_drawn(series, i - 1);
        add_vertex(self, line, !joined, x_of(series, i), series->y[i]);
        if (joined && has_interval(series, i - 1) && has_interval(series, i)) {
            add_vertex(self, band, true, x_of(series, i - 1), series->low[i - 1]);
            add_vertex(self, band, false, x_of(series, i - 1), series->high[i - 1]);
            add_vertex(self, band, false, x_of(series, i), series->high[i]);
            add_vertex(self, band, false, x_of(series, i), series->low[i]);
        }
        if (series->labels || (!joined && !is_drawn(series, i + 1)))
            draw_point(self, series, i);
    }
    lt_page_markup(self->page,
                   "<svg viewBox=\"0 0 100 100\" preserveAspectRatio=\"none\"><path class=\"band\" d=\"%s\"/>"
                   "<path class=\"line\" d=\"%s\"/></svg>\n",
                   band->str, line->str);
}

/* References take no colour from the others. */
static void open_series(const plot *self, const char *element, const lt_series *series)
{
    size_t colour = 0;
    for (const lt_series *before = self->chart->series; before < series; before++)
        colour += !before->reference;
    lt_page_markup(self->page, "<%s class=\"series-%zu%s\">", element, colour % N_COLOURS,
                   series->reference ? " reference"
                   : series->alert   ? " alarm"
                                     : "");
}

static void draw_upright(const plot *self)
{
    const lt_chart *chart = self->chart;
    lt_page_markup(self->page, "<div class=\"plot\"><svg role=\"img\" aria-label=\"%s\" height=\"%d\">\n",
                   chart->title ? chart->title : "Chart", chart->tall ? 480 : 220);
    draw_ticks(self, &self->y, false);
    draw_ticks(self, &self->x, true);
    size_t bars_before = 0;
    for (const lt_series *series = chart->series; series < chart->series + chart->n_series; series++) {
        open_series(self, "g", series);
        if (series->kind == LT_SERIES_LINE)
            draw_line(self, series);
        for (size_t i = 0; i < series->count; i++) {
            if (series->kind == LT_SERIES_POINTS && is_drawn(series, i))
                draw_point(self, series, i);
            else if (series->kind == LT_SERIES_BARS && is_drawn(series, i))
                draw_bar(self, series, i, bars_before);
        }
        bars_before += series->kind == LT_SERIES_BARS;
        lt_page_markup(self->page, "</g>\n");
    }
}

static void draw_categories(const plot *self)
{
    const lt_chart *chart = self->chart;
    size_t count = chart->n_series > 0 ? chart->series[0].count : 0,
           row_px = NAME_PX + chart->n_series * BAR_PX;
    size_t height_px = count * row_px + BAR_PX;
    double percent_per_px = 100.0 / (double)height_px;
    lt_page_markup(self->page,
                   "<div class=\"plot named\"><svg role=\"img\" aria-label=\"%s\" height=\"%zu\">\n",
                   chart->title ? chart->title : "Chart", height_px);
    draw_ticks(self, &self->y, true);
    for (size_t i = 0; i < count; i++)
        lt_page_markup(self->page, "<text class=\"name\" x=\"3\" y=\"%zu\">%s</text>\n",
                       i * row_px + NAME_PX - 5, chart->categories[i]);
    for (const lt_series *series = chart->series; series < chart->series + chart->n_series; series++) {
        open_series(self, "g", series);
        for (size_t i = 0; i < count; i++) {
            double top = (double)(i * row_px + NAME_PX + (series - chart->series) * BAR_PX) * percent_per_px;
            double bottom = top + (BAR_PX - 2) * percent_per_px;
            if (!is_drawn(series, i))
                continue;
            draw_box(self, series, i,
                     (double[]){100 - down(self, 0), top, 100 - down(self, series->y[i]), bottom});
            if (has_interval(series, i))
                draw_segment(self, "whisker", 100 - down(self, series->low[i]), (top + bottom) / 2,
                             100 - down(self, series->high[i]), (top + bottom) / 2);
        }
        lt_page_markup(self->page, "</g>\n");
    }
}

static void draw_legend(const plot *self)
{
    lt_page_markup(self->page, "<ul class=\"legend\">");
    for (const lt_series *series = self->chart->series; series < self->chart->series + self->chart->n_series;
         series++) {
        if (series->name) {
            open_series(self, "li", series);
            lt_page_markup(self->page, "<span dir=\"auto\">%s</span></li>", series->name);
        }
    }
    lt_page_markup(self->page, "</ul>\n");
}

void lt_page_chart(lt_page *page, const lt_chart *chart)
{
    plot self = {page, chart};
    measure_bars(&self);
    fit_axes(&self);
    lt_page_markup(page, "<figure class=\"chart\">");
    if (chart->title)
        lt_page_markup(page, "<figcaption>%s</figcaption>\n", chart->title);
    if (chart->note)
        lt_page_paragraph(page, "y-title", chart->note);
    draw_legend(&self);
    if (chart->y.title && !chart->categories)
        lt_page_paragraph(page, "y-title", chart->y.title);
    (chart->categories ? draw_categories : draw_upright)(&self);
    lt_page_markup(page, "</svg></div>\n");
    const char *bottom_title = chart->categories ? chart->y.title : chart->x.title;
    if (bottom_title)
        lt_page_paragraph(page, "x-title", bottom_title);
    lt_page_markup(page, "</figure>\n");
}
