/* A flame graph as SVG, alone or within a page. It is whole with no script, which adds zoom and
 * search. It shows the difference between two results, and else the last. */
#pragma once

#include "report.h"

/* As a section of a page; nothing when it is empty. */
void calor_flame_svg_embed(const CalorReport *report, FILE *stream);
