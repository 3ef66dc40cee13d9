/* Reads the XML of one Helgrind process, in pieces of any size as it is written. */
#pragma once

#include "finding.h"

typedef struct CalorHelgrindXml CalorHelgrindXml;

typedef struct {
  gboolean is_finished; /* the document has come to its end */
  char *damage;         /* why the rest cannot be read, or NULL */
  char *program;        /* or NULL */
  int fatal_signal;     /* or 0 */
} CalorHelgrindStatus;

/* Adds to `findings`, which it borrows, and at the end sets the counts of those still there. */
CalorHelgrindXml *calor_helgrind_xml_new(GPtrArray *findings);
void calor_helgrind_xml_free(CalorHelgrindXml *xml);

/* It overwrites the bytes. A size of 0 says that no more will come. */
void calor_helgrind_xml_feed(CalorHelgrindXml *xml, char *bytes, gsize size);
const CalorHelgrindStatus *calor_helgrind_xml_status(const CalorHelgrindXml *xml);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorHelgrindXml, calor_helgrind_xml_free)
