/* The pages of -help and of the manual, made from the tables that the parser reads. */
#pragma once

#include "request.h"

/* Each prints to standard output. */
typedef struct {
  void (*heading)(const char *title);
  void (*prose)(const char *text);
  void (*entry)(const char *term, const char *text); /* the text may be NULL */
  void (*command)(const char *command);
  void (*part)(const char *title); /* above headings; only the whole manual has any */
} CalorHelpStyle;

void calor_help_write(const CalorHelpStyle *style, const CalorRequest *request);
void calor_help_write_all(const CalorHelpStyle *style);
