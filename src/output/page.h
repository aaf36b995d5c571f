/* A self-contained HTML page, built from top to bottom. Every string given here is shown as text, and the
 * page's policy lets it load nothing and run no script but its own. It forbids style attributes too: use the
 * classes of web/style.css. */
#pragma once

#include "base/span.h"
#include "output/cells.h"

typedef struct lt_page lt_page;

/* `subtitle` may be NULL. */
lt_page *lt_page_new(const char *title, const char *subtitle);
void lt_page_free(lt_page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_page, lt_page_free)

/* The format is markup, and each argument is escaped. Attribute values need quotes around them. */
void lt_page_markup(lt_page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
void lt_page_heading(lt_page *page, const char *text);
/* `style` is NULL or a class: "muted", "notice" or "alert". */
void lt_page_paragraph(lt_page *page, const char *style, const char *text);
/* A headline figure, within <dl class="facts">. Without a value it shows a dash. */
void lt_page_fact(lt_page *page, const char *name, const char *value);
/* The same for a number, with this many decimals; NAN has no value. */
void lt_page_number_fact(lt_page *page, const char *name, double value, int decimals);
/* Inline text with these byte ranges, in rising order, highlighted. */
void lt_page_marked_text(lt_page *page, const char *text, const lt_span *spans, size_t n_spans);
/* `rows` holds lt_cells. */
void lt_page_cells(lt_page *page, const GPtrArray *rows);
/* A player for a sound file of this media type, which the page then holds. `label` is for screen readers. */
void lt_page_sound(lt_page *page, GBytes *sound, const char *type, const char *label);
/* Runs a script of web/ at the end of the page. Give it data in data- attributes. */
void lt_page_script(lt_page *page, const char *asset);

/* The markup so far, borrowed: for a served page that has a frame of its own. */
const char *lt_page_body(const lt_page *page);
/* The whole document. */
char *lt_page_html(const lt_page *page);
bool lt_page_save(const lt_page *page, const char *path, GError **error);

typedef enum { LT_SERIES_LINE, LT_SERIES_POINTS, LT_SERIES_BARS } lt_series_kind;

typedef struct {
    lt_series_kind kind;
    const char *name; /* for the legend, or NULL */
    size_t count;
    const double *x, *y;       /* a NULL `x` counts from 1; a NAN leaves a gap */
    const double *low, *high;  /* optional: an interval around each y */
    const char *const *labels; /* optional: shown on hovering over a point or bar */
    bool reference;            /* a baseline or threshold: grey, and dashed */
    bool alert;                /* large and red */
} lt_series;

/* A straight `reference` line. `ends` has both x, and then both y. */
lt_series lt_guide_line(const double ends[4], const char *name);

typedef struct {
    const char *title;
    double min, max; /* equal: to fit the data */
    bool time;       /* seconds since 1970, shown as dates */
} lt_axis;

typedef struct {
    const char *title;
    lt_axis x, y;
    const lt_series *series;
    size_t n_series;
    /* Optional: a name for each index. The series then lie as bars under their names, along the `y` axis. */
    const char *const *categories;
    bool tall;
    const char *note; /* optional: under the title */
} lt_chart;

/* An SVG chart with axes and a legend. It stretches to the page's width, and its lettering keeps its size. */
void lt_page_chart(lt_page *page, const lt_chart *chart);

/* SVG from lt_figure_svg, which has escaped its own text. */
void lt_page_picture(lt_page *page, const char *svg);

/* A number for markup, to two decimals, written the same in every locale. */
typedef struct {
    char text[LT_NUMBER_SIZE];
} lt_figure;
lt_figure lt_figure_of(double value);
