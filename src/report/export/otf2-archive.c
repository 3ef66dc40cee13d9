#include "otf2-archive.h"

#include "intern-table.h"
#include "otf2-functions.h"

#include <gio/gio.h>

enum {
  LINE_ATTRIBUTE,
  NUMBER_ATTRIBUTE,
  /* Each communicator's group follows this one. */
  ALL_RANKS_GROUP = 0,
  /* A definition has to fit a chunk. */
  MAX_TEXT_LENGTH = 4096,
};

typedef struct {
  OTF2_RegionRef region;
  CalorOtf2Function info;
} Function;

typedef struct {
  const CalorProfile *profile;
  const CalorMpiJournal *journal;
  OTF2_Archive *archive;
  OTF2_GlobalDefWriter *definitions;
  OTF2_AttributeList *attributes;
  GHashTable *functions; /* Function, by name */
  GHashTable *strings;   /* their references, plus 1 */
  CalorInternTable lines;
  CalorInternTable ranks; /* OTF2 numbers the traced ones with no gaps */
  OTF2_ErrorCode failure;
} Writer;

/* The library tells of each failure here, also of those that it does not return. */
static OTF2_ErrorCode on_error(void *data, const char *file, uint64_t line, const char *function,
                               OTF2_ErrorCode code, const char *format, va_list arguments)
{
  Writer *writer = data;
  if (writer->failure == OTF2_SUCCESS && code > OTF2_SUCCESS)
    writer->failure = code;
  return code;
}

static OTF2_FlushType on_full_buffer(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                     void *caller, bool is_final)
{
  return OTF2_FLUSH;
}

G_GNUC_PRINTF(2, 3) static OTF2_StringRef string(Writer *writer, const char *format, ...)
{
  char text[MAX_TEXT_LENGTH];
  va_list arguments;

  va_start(arguments, format);
  g_vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);

  guint known = GPOINTER_TO_UINT(g_hash_table_lookup(writer->strings, text));
  if (known != 0)
    return known - 1;

  OTF2_StringRef id = g_hash_table_size(writer->strings);
  g_hash_table_insert(writer->strings, g_strdup(text), GUINT_TO_POINTER(id + 1));
  OTF2_GlobalDefWriter_WriteString(writer->definitions, id, text);
  return id;
}

static const Function *define_function(Writer *writer, const char *name)
{
  Function *function = g_hash_table_lookup(writer->functions, name);
  if (function)
    return function;

  OTF2_StringRef label = string(writer, "%s", name);
  function = g_new(Function, 1);
  *function = (Function){ g_hash_table_size(writer->functions), calor_otf2_function(name) };
  g_hash_table_insert(writer->functions, (gpointer)name, function);
  OTF2_GlobalDefWriter_WriteRegion(writer->definitions, function->region, label, label,
                                   string(writer, "%s", ""), function->info.role, OTF2_PARADIGM_MPI,
                                   OTF2_REGION_FLAG_NONE, string(writer, "MPI"), 0, 0);
  return function;
}

static void attach_line(Writer *writer, guint32 line)
{
  guint32 file = line != 0 ? calor_profile_line_file(writer->profile, line) : 0;
  if (file == 0)
    return;

  guint32 n_known = writer->lines.n_keys, id = calor_intern(&writer->lines, line, 0) - 1;
  if (id == n_known)
    OTF2_GlobalDefWriter_WriteSourceCodeLocation(
        writer->definitions, id,
        string(writer, "%s", calor_profile_file_path(writer->profile, file)),
        calor_profile_line_number(writer->profile, line, 0));
  OTF2_AttributeList_AddSourceCodeLocationRef(writer->attributes, LINE_ATTRIBUTE, id);
}

static uint32_t index_of_rank(const Writer *writer, int rank)
{
  guint32 id = rank >= 0 ? calor_intern_lookup(&writer->ranks, rank, 0) : 0;
  return id != 0 ? id - 1 : OTF2_COLLECTIVE_ROOT_NONE;
}

static void write_entry(Writer *writer, OTF2_EvtWriter *events, const CalorMpiEntry *entry)
{
  guint64 time_ns = entry->time_ns;
  uint32_t peer = index_of_rank(writer, entry->peer);

  if (entry->kind == CALOR_MPI_ENTRY_SEND || entry->kind == CALOR_MPI_ENTRY_RECEIVE) {
    OTF2_AttributeList_AddUint64(writer->attributes, NUMBER_ATTRIBUTE, entry->number);
    (entry->kind == CALOR_MPI_ENTRY_SEND ? OTF2_EvtWriter_MpiSend : OTF2_EvtWriter_MpiRecv)(
        events, writer->attributes, time_ns, peer, entry->communicator, entry->tag, entry->bytes);
    return;
  }

  const Function *function = define_function(writer, entry->function);
  int operation = function->info.operation;
  if (entry->kind == CALOR_MPI_ENTRY_ENTER) {
    attach_line(writer, entry->line);
    OTF2_EvtWriter_Enter(events, writer->attributes, time_ns, function->region);
  } else if (entry->kind == CALOR_MPI_ENTRY_LEAVE) {
    OTF2_EvtWriter_Leave(events, NULL, time_ns, function->region);
  } else if (operation == CALOR_OTF2_NO_OPERATION) {
    return;
  } else if (entry->kind == CALOR_MPI_ENTRY_ARRIVE) {
    OTF2_EvtWriter_MpiCollectiveBegin(events, NULL, time_ns);
  } else if (entry->kind == CALOR_MPI_ENTRY_DEPART) {
    OTF2_EvtWriter_MpiCollectiveEnd(events, NULL, time_ns, operation, entry->communicator, peer,
                                    entry->bytes, entry->received_bytes);
  } else if (entry->kind == CALOR_MPI_ENTRY_REQUEST) {
    OTF2_EvtWriter_NonBlockingCollectiveRequest(events, NULL, time_ns, entry->number);
  } else {
    OTF2_EvtWriter_NonBlockingCollectiveComplete(events, NULL, time_ns, operation,
                                                 entry->communicator, peer, entry->bytes,
                                                 entry->received_bytes, entry->number);
  }
}

static const CalorMpiThread *thread_at(const Writer *writer, guint index)
{
  return &g_array_index(writer->journal->threads, CalorMpiThread, index);
}

/* One at a time, so that a large job needs no more memory or descriptors than a small one. */
static void write_location(Writer *writer, OTF2_LocationRef location, OTF2_LocationGroupRef group)
{
  const CalorMpiThread *thread = thread_at(writer, location);
  OTF2_EvtWriter *events = OTF2_Archive_GetEvtWriter(writer->archive, location);
  uint64_t n_events = 0;
  if (!events)
    return;

  for (guint i = 0; i < thread->n_entries && writer->failure == OTF2_SUCCESS; i++)
    write_entry(writer, events,
                &g_array_index(writer->journal->entries, CalorMpiEntry, thread->first_entry + i));
  OTF2_EvtWriter_GetNumberOfEvents(events, &n_events);
  OTF2_Archive_CloseEvtWriter(writer->archive, events);
  /* Readers expect a file of local definitions, though it is empty. */
  OTF2_Archive_CloseDefWriter(writer->archive,
                              OTF2_Archive_GetDefWriter(writer->archive, location));
  OTF2_GlobalDefWriter_WriteLocation(writer->definitions, location,
                                     string(writer, "Thread %u", thread->tid),
                                     OTF2_LOCATION_TYPE_CPU_THREAD, n_events, group);
}

static gboolean begins_process(const Writer *writer, guint index)
{
  const CalorMpiThread *thread = thread_at(writer, index);
  return index == 0 || thread[-1].rank != thread->rank
         || (thread->rank < 0 && thread[-1].process != thread->process);
}

static void write_hosts(Writer *writer, const CalorResult *result)
{
  OTF2_GlobalDefWriter_WriteSystemTreeNode(
      writer->definitions, 0, string(writer, "%s", result->name), string(writer, "machine"),
      OTF2_UNDEFINED_SYSTEM_TREE_NODE);
  OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(writer->definitions, 0,
                                                 OTF2_SYSTEM_TREE_DOMAIN_MACHINE);
  for (guint i = 0; i < result->hosts->len; i++) {
    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer->definitions, i + 1,
                                             string(writer, "%s", (char *)result->hosts->pdata[i]),
                                             string(writer, "node"), 0);
    OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(writer->definitions, i + 1,
                                                   OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY);
  }
}

static void write_processes(Writer *writer)
{
  OTF2_LocationGroupRef n_groups = 0;

  for (guint i = 0; i < writer->journal->threads->len && writer->failure == OTF2_SUCCESS; i++) {
    const CalorMpiThread *thread = thread_at(writer, i);
    if (begins_process(writer, i))
      OTF2_GlobalDefWriter_WriteLocationGroup(
          writer->definitions, n_groups++,
          thread->rank >= 0 ? string(writer, "MPI Rank %d", thread->rank)
                            : string(writer, "%s", thread->process_name),
          OTF2_LOCATION_GROUP_TYPE_PROCESS, thread->host + 1, OTF2_UNDEFINED_LOCATION_GROUP);
    write_location(writer, i, n_groups - 1);
  }
}

static void write_group(Writer *writer, OTF2_GroupRef id, OTF2_GroupType type, OTF2_GroupFlag flags,
                        const GArray *members)
{
  OTF2_GlobalDefWriter_WriteGroup(writer->definitions, id, string(writer, "%s", ""), type,
                                  OTF2_PARADIGM_MPI, flags, members->len,
                                  (const uint64_t *)members->data);
}

/* Records name ranks by their place among all, which is what the flag of each group says. */
static void write_communicators(Writer *writer, const GArray *first_locations)
{
  const GArray *communicators = writer->journal->communicators;

  write_group(writer, ALL_RANKS_GROUP, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_GROUP_FLAG_NONE,
              first_locations);
  for (guint i = 0; i < communicators->len; i++) {
    const CalorMpiGroup *group = &g_array_index(communicators, CalorMpiGroup, i);
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (guint j = 0; j < group->ranks->len; j++)
      g_array_append_vals(
          members, &(uint64_t){ index_of_rank(writer, g_array_index(group->ranks, int, j)) }, 1);
    write_group(writer, i + 1, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_GROUP_FLAG_GLOBAL_MEMBERS, members);
    OTF2_GlobalDefWriter_WriteComm(writer->definitions, i,
                                   group->is_world ? string(writer, "MPI_COMM_WORLD")
                                                   : string(writer, "Communicator %u", i),
                                   i + 1, OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
  }
}

static void write_contents(Writer *writer)
{
  const CalorMpiJournal *journal = writer->journal;
  const CalorResult *result = calor_profile_result(writer->profile, 0);
  g_autoptr(GArray) first_locations = g_array_new(FALSE, FALSE, sizeof(uint64_t));
  guint64 length_ns = result->runs[0].elapsed_ns;

  for (uint64_t i = 0; i < journal->threads->len; i++) {
    const CalorMpiThread *thread = thread_at(writer, i);
    guint last = thread->first_entry + thread->n_entries - 1;
    length_ns = MAX(length_ns, g_array_index(journal->entries, CalorMpiEntry, last).time_ns);
    if (thread->rank >= 0 && calor_intern(&writer->ranks, thread->rank, 0) > first_locations->len)
      g_array_append_val(first_locations, i);
  }
  OTF2_GlobalDefWriter_WriteClockProperties(writer->definitions, G_GUINT64_CONSTANT(1000000000), 0,
                                            length_ns, journal->wall_start_ns);
  OTF2_GlobalDefWriter_WriteParadigm(writer->definitions, OTF2_PARADIGM_MPI, string(writer, "MPI"),
                                     OTF2_PARADIGM_CLASS_PROCESS);
  OTF2_GlobalDefWriter_WriteAttribute(
      writer->definitions, LINE_ATTRIBUTE, string(writer, "SOURCE_CODE_LOCATION"),
      string(writer, "The line that made the call"), OTF2_TYPE_SOURCE_CODE_LOCATION);
  OTF2_GlobalDefWriter_WriteAttribute(
      writer->definitions, NUMBER_ATTRIBUTE, string(writer, "SEQUENCE"),
      string(writer, "Equal at both ends of a message"), OTF2_TYPE_UINT64);
  write_hosts(writer, result);
  write_processes(writer);
  write_communicators(writer, first_locations);
}

static void write_archive(Writer *writer, const char *description)
{
  static const OTF2_FlushCallbacks callbacks = { on_full_buffer };

  OTF2_Archive_SetFlushCallbacks(writer->archive, &callbacks, NULL);
  OTF2_Archive_SetSerialCollectiveCallbacks(writer->archive);
  OTF2_Archive_SetCreator(writer->archive, "Calor " CALOR_VERSION);
  OTF2_Archive_SetDescription(writer->archive, description);
  OTF2_Archive_OpenEvtFiles(writer->archive);
  OTF2_Archive_OpenDefFiles(writer->archive);
  writer->definitions = OTF2_Archive_GetGlobalDefWriter(writer->archive);
  if (writer->definitions)
    write_contents(writer);
  OTF2_Archive_CloseDefFiles(writer->archive);
  OTF2_Archive_CloseEvtFiles(writer->archive);
  OTF2_Archive_Close(writer->archive);
}

gboolean calor_otf2_write(const CalorProfile *profile, const CalorMpiJournal *journal,
                          const char *description, const char *dir, GError **error)
{
  g_autoptr(GHashTable) functions = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
  g_autoptr(GHashTable) strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Writer writer = { profile, journal, .attributes = OTF2_AttributeList_New(),
                    .functions = functions, .strings = strings };

  OTF2_Error_RegisterCallback(on_error, &writer);
  writer.archive = OTF2_Archive_Open(
      dir, CALOR_OTF2_NAME, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_EVENTS_DEFAULT,
      OTF2_CHUNK_SIZE_DEFINITIONS_DEFAULT, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
  if (writer.archive)
    write_archive(&writer, description);
  OTF2_Error_RegisterCallback(NULL, NULL);
  OTF2_AttributeList_Delete(writer.attributes);
  calor_intern_table_clear(&writer.lines);
  calor_intern_table_clear(&writer.ranks);

  if (writer.archive && writer.failure == OTF2_SUCCESS)
    return TRUE;
  g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                      OTF2_Error_GetDescription(writer.failure));
  return FALSE;
}
