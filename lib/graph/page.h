/* Writing charts as pages: PNG one after another, SVG, PDF, or a table. */
#pragma once
#include "graph/chart.h"
#include "graph/graph.h"

struct mcv_book;

/* Open it before taking much memory: it loads the list of fonts, and fontconfig does not survive a lack of it. */
struct mcv_book *mcv_book_open(const struct mcv_page *page, struct mcv_output *output,
                               struct mcv_error *err) MCV_MUST_USE;
/* Every page has the size of the first. SVG takes only one. */
int mcv_book_add(struct mcv_book *book, const struct mcv_chart *chart, struct mcv_error *err) MCV_MUST_USE;
int mcv_book_finish(struct mcv_book *book, struct mcv_error *err) MCV_MUST_USE;
void mcv_book_free(struct mcv_book *book);
