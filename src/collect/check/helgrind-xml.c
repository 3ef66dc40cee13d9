#include "helgrind-xml.h"

#include <expat.h>

enum {
  MAX_TEXT_SIZE = 4096,
  MAX_DEPTH = 16,
  MAX_THREADS = 1 << 16,
};

struct CalorHelgrindXml {
  XML_Parser parser;
  CalorHelgrindStatus status;
  GPtrArray *findings;
  GString *path, *text; /* of the element at hand */
  guint depth;
  GHashTable *creations; /* CalorSpot by thread */

  CalorFinding *finding; /* NULL outside an error, and in one that is no problem */
  CalorSpot *spot;       /* what the next stack belongs to, or NULL */
  guint64 pair_count;
};

static void give_up(CalorHelgrindXml *xml, const char *cause)
{
  if (!xml->status.damage)
    xml->status.damage = g_strdup(cause);
  XML_StopParser(xml->parser, XML_FALSE);
}

static CalorLocationRole role_of_access(const char *text)
{
  return strstr(text, "write of size") ? CALOR_ROLE_WRITE : CALOR_ROLE_READ;
}

static void add_access(CalorHelgrindXml *xml, const char *text)
{
  xml->spot =
      calor_finding_add_spot(xml->finding, role_of_access(text), calor_number_after(text, "#"));
  xml->spot->n_bytes = calor_number_after(text, "of size ");
}

static void begin_race(CalorHelgrindXml *xml, const char *text)
{
  xml->finding->type = CALOR_PROBLEM_RACE;
  xml->finding->address = calor_number_after(text, " at ");
  add_access(xml, text);
}

static void begin_lock_order(CalorHelgrindXml *xml, const char *text)
{
  guint32 thread = calor_number_after(text, "#");

  xml->finding->type = CALOR_PROBLEM_LOCK_ORDER;
  xml->spot = calor_finding_add_spot(xml->finding, CALOR_ROLE_LOCK_TAKEN, thread);
  xml->spot->lock = xml->finding->address = calor_number_after(text, "order \"");
  xml->spot->locks_knowledge = CALOR_LOCKS_EXACT;
  calor_finding_add_spot(xml->finding, CALOR_ROLE_LOCK_HELD, thread)->lock =
      calor_number_after(text, " before ");
}

/* Helgrind's own words name threads and addresses, which would keep duplicates apart. */
static void begin_misuse(CalorHelgrindXml *xml, const char *text)
{
  static const struct {
    const char *sign, *message;
  } misuses[] = {
    { "unlocked a not-locked lock", "A lock is released that is not held" },
    { "unlocked an invalid lock", "A lock is released that was never taken" },
    { "currently held by thread", "A lock is released that another thread holds" },
    { "pthread_rwlock_destroy of a locked", "A lock is destroyed while it is held" },
    { "pthread_mutex_destroy of a locked", "A lock is destroyed while it is held" },
    /* Allowed, and usual. */
    { "dubious: associated lock is not held" },
    { "destruction of unknown cond var" },
    /* The board tells where the lock was taken, and not of threads that an exit has cut short. */
    { "Exiting thread still holds" },
  };
  const char *call = strstr(text, "'s call to "), *colon = strstr(text, ": ");
  g_autofree char *failure = call ? g_strconcat("The", call + strlen("'s"), NULL) : NULL;
  const char *message = colon ? colon + 2 : text;

  for (gsize i = 0; i < G_N_ELEMENTS(misuses); i++)
    if (strstr(text, misuses[i].sign))
      message = misuses[i].message;
  if (!message) {
    g_clear_pointer(&xml->finding, calor_finding_free);
    return;
  }
  calor_finding_set_message(xml->finding, failure ? failure : message);
  xml->finding->address = calor_number_after(text, "lock at ");
  xml->spot = calor_finding_add_spot(xml->finding, CALOR_ROLE_CALL, calor_number_after(text, "#"));
}

static void read_headline(CalorHelgrindXml *xml, const char *text)
{
  xml->spot = NULL;
  if (strstr(text, "data race during"))
    begin_race(xml, text);
  else if (strstr(text, "lock order \""))
    begin_lock_order(xml, text);
  else
    begin_misuse(xml, text);
}

static void read_error_code(CalorHelgrindXml *xml, const char *text)
{
  g_autofree char *message = g_strjoin(" ", xml->finding->message, text, NULL);

  calor_finding_set_message(xml->finding, message);
}

/* Helgrind names the lock that was held first, and the stored order is the other. */
static void add_later_lock(CalorHelgrindXml *xml, const char *text)
{
  GPtrArray *spots = xml->finding->spots;
  CalorSpot *later = calor_finding_add_spot(xml->finding, CALOR_ROLE_LOCK_TAKEN, 0);

  later->lock = calor_number_after(text, "lock at ");
  later->locks_knowledge = CALOR_LOCKS_EXACT;
  if (spots->len > 1) {
    spots->pdata[spots->len - 1] = spots->pdata[spots->len - 2];
    spots->pdata[spots->len - 2] = later;
  }
  xml->spot = later;
}

static void read_remark(CalorHelgrindXml *xml, const char *text)
{
  CalorFinding *finding = xml->finding;
  CalorSpot *allocation = calor_finding_find_spot(finding, CALOR_ROLE_ALLOCATION);

  xml->spot = NULL;
  if (strstr(text, "conflicts with a previous") && strstr(text, "of size")) {
    add_access(xml, text);
  } else if (g_str_has_prefix(text, "Required order")) {
    xml->spot = calor_finding_add_spot(finding, CALOR_ROLE_LOCK_HELD, 0);
    xml->spot->lock = calor_number_after(text, "lock at ");
  } else if (g_str_has_prefix(text, "followed by a later")) {
    add_later_lock(xml, text);
  } else if (strstr(text, "was first observed") && finding->type == CALOR_PROBLEM_MISUSE) {
    xml->spot = calor_finding_add_spot(finding, CALOR_ROLE_LOCK_FIRST_USE, 0);
  } else if (strstr(text, "inside a block of size") && g_str_has_suffix(text, "alloc'd")) {
    xml->spot = calor_finding_add_spot(finding, CALOR_ROLE_ALLOCATION, 0);
    xml->spot->n_bytes = calor_number_after(text, "of size ");
  } else if (g_str_has_prefix(text, "Block was alloc'd by") && allocation) {
    allocation->thread = calor_number_after(text, "#");
  } else if (g_str_has_suffix(text, "'s stack")) {
    finding->stack_owner = calor_number_after(text, "#");
  }
}

/* Valgrind gives a caller as the last byte of its call. */
static void read_address(CalorHelgrindXml *xml, const char *text)
{
  if (xml->spot) {
    gboolean is_caller = xml->spot->frames->len > 0;
    calor_spot_add_frame(xml->spot, calor_number_after(text, "") + is_caller, is_caller);
  }
}

static void end_stack(CalorHelgrindXml *xml, const char *text)
{
  xml->spot = NULL;
}

static void begin_error(CalorHelgrindXml *xml, const char *text)
{
  g_clear_pointer(&xml->finding, calor_finding_free);
  xml->spot = NULL;
  xml->finding = calor_finding_new(CALOR_PROBLEM_MISUSE, "");
  xml->finding->serial = calor_number_after(text, "");
}

static void add_creations(CalorHelgrindXml *xml, CalorFinding *finding)
{
  for (guint i = 0, n = finding->spots->len; i < n; i++) {
    const CalorSpot *spot = finding->spots->pdata[i];
    const CalorSpot *known = g_hash_table_lookup(xml->creations, GUINT_TO_POINTER(spot->thread));
    if (!known || known->frames->len == 0 || !calor_location_role_is_part(spot->role))
      continue;

    CalorSpot *creation = calor_finding_add_spot(finding, CALOR_ROLE_THREAD_CREATION, 0);
    creation->peer = known->peer;
    g_array_append_vals(creation->frames, known->frames->data, known->frames->len);
  }
}

static void end_error(CalorHelgrindXml *xml, const char *text)
{
  xml->spot = NULL;
  add_creations(xml, xml->finding);
  if (xml->finding->spots->len > 0)
    g_ptr_array_add(xml->findings, g_steal_pointer(&xml->finding));
  g_clear_pointer(&xml->finding, calor_finding_free);
}

static void announce_thread(CalorHelgrindXml *xml, const char *text)
{
  xml->spot = NULL;
  if (g_hash_table_size(xml->creations) >= MAX_THREADS)
    return;
  xml->spot = calor_spot_new(CALOR_ROLE_THREAD_CREATION, 0);
  xml->spot->peer = calor_number_after(text, "");
  g_hash_table_insert(xml->creations, GUINT_TO_POINTER(xml->spot->peer), xml->spot);
}

static void read_count(CalorHelgrindXml *xml, const char *text)
{
  xml->pair_count = calor_number_after(text, "");
}

static void apply_count(CalorHelgrindXml *xml, const char *text)
{
  guint64 serial = calor_number_after(text, "");

  for (guint i = 0; i < xml->findings->len; i++) {
    CalorFinding *finding = xml->findings->pdata[i];
    if (finding->serial == serial)
      finding->count = CLAMP(xml->pair_count, 1, G_MAXINT32);
  }
}

static void read_program(CalorHelgrindXml *xml, const char *text)
{
  GString *bytes = g_string_new(NULL);

  for (const char *next = text; *next; next = g_utf8_next_char(next))
    g_string_append_c(bytes, (char)g_utf8_get_char(next));
  g_free(xml->status.program);
  xml->status.program = g_string_free(bytes, FALSE);
}

static void read_signal(CalorHelgrindXml *xml, const char *text)
{
  xml->status.fatal_signal = (int)MIN(calor_number_after(text, ""), NSIG);
}

static void end_document(CalorHelgrindXml *xml, const char *text)
{
  xml->status.is_finished = TRUE;
}

#define ROOT "/valgrindoutput"

/* Each is called at the end of its element. */
static const struct {
  const char *path;
  void (*read)(CalorHelgrindXml *xml, const char *text);
  gboolean needs_finding;
} elements[] = {
  { ROOT "/error/stack/frame/ip", read_address },
  { ROOT "/error/stack", end_stack },
  { ROOT "/error/unique", begin_error },
  { ROOT "/error/xwhat/text", read_headline, TRUE },
  { ROOT "/error/what", read_error_code, TRUE },
  { ROOT "/error/xauxwhat/text", read_remark, TRUE },
  { ROOT "/error/auxwhat", read_remark, TRUE },
  { ROOT "/error", end_error, TRUE },
  { ROOT "/announcethread/hthreadid", announce_thread },
  { ROOT "/announcethread/stack/frame/ip", read_address },
  { ROOT "/announcethread", end_stack },
  { ROOT "/errorcounts/pair/count", read_count },
  { ROOT "/errorcounts/pair/unique", apply_count },
  { ROOT "/args/argv/exe", read_program },
  { ROOT "/fatal_signal/signo", read_signal },
  { ROOT, end_document },
};

static void start_element(void *data, const XML_Char *name, const XML_Char **attributes)
{
  CalorHelgrindXml *xml = data;

  g_string_append_c(xml->path, '/');
  g_string_append(xml->path, name);
  g_string_truncate(xml->text, 0);
  if (++xml->depth > MAX_DEPTH)
    give_up(xml, "its elements are nested too deeply");
}

static void end_element(void *data, const XML_Char *name)
{
  CalorHelgrindXml *xml = data;

  for (gsize i = 0; i < G_N_ELEMENTS(elements); i++) {
    if (!g_str_equal(xml->path->str, elements[i].path)
        || (elements[i].needs_finding && !xml->finding))
      continue;

    g_autofree char *text = g_strstrip(g_utf8_make_valid(xml->text->str, -1));
    elements[i].read(xml, text);
  }
  g_string_truncate(xml->path, xml->path->len - strlen(name) - 1);
  g_string_truncate(xml->text, 0);
  xml->depth--;
}

static void add_text(void *data, const XML_Char *text, int length)
{
  CalorHelgrindXml *xml = data;

  g_string_append_len(xml->text, text, (gssize)MIN((gsize)length, MAX_TEXT_SIZE - xml->text->len));
}

static void refuse_declaration(void *data, const XML_Char *name, const XML_Char *system_id,
                               const XML_Char *public_id, int has_subset)
{
  give_up(data, "it declares a document type");
}

CalorHelgrindXml *calor_helgrind_xml_new(GPtrArray *findings)
{
  CalorHelgrindXml *xml = g_new0(CalorHelgrindXml, 1);

  xml->findings = findings;
  xml->path = g_string_new(NULL);
  xml->text = g_string_new(NULL);
  xml->creations = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)calor_spot_free);
  /* Valgrind copies paths and arguments byte for byte, and in this encoding any byte is valid. */
  xml->parser = XML_ParserCreate("ISO-8859-1");
  XML_SetUserData(xml->parser, xml);
  XML_SetElementHandler(xml->parser, start_element, end_element);
  XML_SetCharacterDataHandler(xml->parser, add_text);
  XML_SetStartDoctypeDeclHandler(xml->parser, refuse_declaration);
  return xml;
}

void calor_helgrind_xml_free(CalorHelgrindXml *xml)
{
  XML_ParserFree(xml->parser);
  g_clear_pointer(&xml->finding, calor_finding_free);
  g_hash_table_unref(xml->creations);
  g_string_free(xml->path, TRUE);
  g_string_free(xml->text, TRUE);
  g_free(xml->status.damage);
  g_free(xml->status.program);
  g_free(xml);
}

void calor_helgrind_xml_feed(CalorHelgrindXml *xml, char *bytes, gsize size)
{
  if (xml->status.damage || xml->status.is_finished)
    return;
  /* XML has no way to hold these, and an argument may have them. */
  for (gsize i = 0; i < size; i++)
    if ((guchar)bytes[i] < ' ' && bytes[i] != '\n')
      bytes[i] = ' ';
  if (XML_Parse(xml->parser, bytes, (int)size, size == 0) == XML_STATUS_ERROR && size > 0
      && !xml->status.damage && !xml->status.is_finished)
    xml->status.damage =
        g_strdup_printf("%s in line %lu", XML_ErrorString(XML_GetErrorCode(xml->parser)),
                        (gulong)XML_GetCurrentLineNumber(xml->parser));
}

const CalorHelgrindStatus *calor_helgrind_xml_status(const CalorHelgrindXml *xml)
{
  return &xml->status;
}
