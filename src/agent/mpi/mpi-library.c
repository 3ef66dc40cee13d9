#include "mpi-library.h"

#include "rebinding.h"
#include "text.h"
#include "trace.h"

#include <string.h>

enum {
  MAX_NAME_IN_WARNING = 200,
};

#define NAME(name, role, arguments, form) "PMPI_" #name,
static const char *const names[] = { CALOR_MPI_FUNCTIONS(NAME) };

#define QUERY(name) { "PMPI_" #name, &calor_mpi.name },
static const struct {
  const char *name;
  CalorMpiQueryFunc **function;
} queries[] = { CALOR_MPI_QUERIES(QUERY) };

static const struct {
  const char *marks[2];              /* symbols that only such a library has */
  const char *world, *nobody, *byte; /* the variables whose addresses are these handles */
  CalorMpiAbi abi;
} families[] = {
  /* MPICH and what shares its ABI, such as Intel MPI, MVAPICH and Cray MPICH */
  { { "MPIR_Dup_fn", "MPI_F_STATUS_IGNORE" },
    .abi = { .handle_size = 4,
             .status_size = 20,
             .source_offset = 8,
             .tag_offset = 12,
             .ignored_status = 1,
             .in_place = UINTPTR_MAX,
             .any_source = -2,
             .any_tag = -1,
             .no_process = -1,
             .own_root = -3,
             .cartesian = 2,
             .graph = 1,
             .truncation_error = 14,
             .world = 0x44000000,
             .no_communicator = 0x04000000,
             .byte = 0x4c00010d } },
  { { "ompi_mpi_comm_world", "ompi_mpi_byte" },
    "ompi_mpi_comm_world",
    "ompi_mpi_comm_null",
    "ompi_mpi_byte",
    { .handle_size = 8,
      .status_size = 24,
      .source_offset = 0,
      .tag_offset = 4,
      .ignored_status = 0,
      .in_place = 1,
      .any_source = -1,
      .any_tag = -1,
      .no_process = -2,
      .own_root = -4,
      .cartesian = 1,
      .graph = 2,
      .truncation_error = 15 } },
};

CalorMpiLibrary calor_mpi;

/* What the library's MPI_ names stood for. They are mostly aliases of its PMPI_ ones. */
static uintptr_t plain_functions[CALOR_N_MPI_FUNCTIONS];

typedef struct {
  bool has_traced;
  int family; /* of the candidate, or -1 when there is none */
  CalorLoadedObject candidate;
  const char *candidate_name, *unknown_name;
} Survey;

static int family_of(const CalorLoadedObject *object)
{
  for (size_t i = 0; i < sizeof queries / sizeof *queries; i++)
    if (!calor_loaded_symbol(object, queries[i].name))
      return -1;
  for (int i = 0; i < (int)(sizeof families / sizeof *families); i++)
    if (calor_loaded_symbol(object, families[i].marks[0])
        && calor_loaded_symbol(object, families[i].marks[1]))
      return i;
  return -1;
}

static int survey_object(struct dl_phdr_info *info, size_t size, void *data)
{
  Survey *survey = data;
  CalorLoadedObject object = calor_loaded_object(info);
  uintptr_t init = calor_loaded_address(&object, names[CALOR_MPI_FUNCTION_Init]);

  if (init == (uintptr_t)calor_mpi_wrappers[CALOR_MPI_FUNCTION_Init]) {
    survey->has_traced = true;
  } else if (init != 0 && survey->family < 0) {
    survey->family = family_of(&object);
    survey->candidate = object;
    *(survey->family < 0 ? &survey->unknown_name : &survey->candidate_name) = info->dlpi_name;
  }
  return 0;
}

typedef struct {
  const char *name;
  uintptr_t address;
} Search;

static int search_object(struct dl_phdr_info *info, size_t size, void *data)
{
  Search *search = data;
  CalorLoadedObject object = calor_loaded_object(info);

  search->address = calor_loaded_address(&object, search->name);
  return search->address != 0;
}

/* The program comes first, and may hold the copy of the variable that counts. */
static void find_variable(const char *name, CalorMpiWord *handle)
{
  Search search = { name };
  if (name && dl_iterate_phdr(search_object, &search))
    *handle = search.address;
}

static uintptr_t wrapper_for(const char *name, uintptr_t address)
{
  if (address == 0 || strncmp(name + (name[0] == 'P'), "MPI_", strlen("MPI_")) != 0)
    return address;
  for (int i = 0; i < CALOR_N_MPI_FUNCTIONS; i++)
    if ((address == (uintptr_t)calor_mpi.functions[i] || address == plain_functions[i])
        && strcmp(name, names[i] + (name[0] != 'P')) == 0)
      return (uintptr_t)calor_mpi_wrappers[i];
  return address;
}

static int rebind_object(struct dl_phdr_info *info, size_t size, void *data)
{
  bool *is_complete = data;
  CalorLoadedObject object = calor_loaded_object(info);

  *is_complete &= calor_loaded_rebind(&object, wrapper_for);
  return 0;
}

static bool redefine(const CalorLoadedObject *library, const char *name, CalorMpiFunc *wrapper)
{
  ElfW(Sym) *symbol = calor_loaded_symbol(library, name);
  return !symbol || calor_loaded_redefine(library, symbol, (uintptr_t)wrapper);
}

static bool adopt(const CalorLoadedObject *library, int family)
{
  bool is_complete = true;

  calor_mpi.abi = families[family].abi;
  calor_mpi.runtime_start = library->runtime_start;
  calor_mpi.runtime_end = library->runtime_end;
  find_variable(families[family].world, &calor_mpi.abi.world);
  find_variable(families[family].nobody, &calor_mpi.abi.no_communicator);
  find_variable(families[family].byte, &calor_mpi.abi.byte);
  for (size_t i = 0; i < sizeof queries / sizeof *queries; i++)
    *queries[i].function = (CalorMpiQueryFunc *)calor_loaded_address(library, queries[i].name);

  for (int i = 0; i < CALOR_N_MPI_FUNCTIONS; i++) {
    calor_mpi.functions[i] = (CalorMpiFunc *)calor_loaded_address(library, names[i]);
    plain_functions[i] = calor_mpi.functions[i] ? calor_loaded_address(library, names[i] + 1) : 0;
    if (calor_mpi.functions[i])
      is_complete &= redefine(library, names[i], calor_mpi_wrappers[i])
                     && redefine(library, names[i] + 1, calor_mpi_wrappers[i]);
  }
  dl_iterate_phdr(rebind_object, &is_complete);
  return is_complete;
}

static void warn(const char *path, const char *cause)
{
  char text[2 * MAX_NAME_IN_WARNING];
  size_t length = strlen(path);

  char *end = calor_text_append(text, "MPI calls to ");
  path += length > MAX_NAME_IN_WARNING ? length - MAX_NAME_IN_WARNING : 0;
  end = calor_text_append(end, length > 0 ? path : "a library within the program");
  calor_text_append(calor_text_append(end, " were not traced: "), cause);
  calor_trace_warn(text);
}

/* Runs once, as a callback, for the sake of the loader's recursive lock. */
static int find_locked(struct dl_phdr_info *first, size_t size, void *data)
{
  static unsigned long long n_loads_seen;
  Survey survey = { .family = -1 };

  if (first->dlpi_adds == n_loads_seen)
    return 1;
  n_loads_seen = first->dlpi_adds;
  dl_iterate_phdr(survey_object, &survey);

  if (survey.family < 0) {
    if (survey.unknown_name && !survey.has_traced)
      warn(survey.unknown_name, "its ABI is neither MPICH's nor Open MPI's");
  } else if (survey.has_traced) {
    warn(survey.candidate_name, "it is the second MPI library of its process");
  } else if (survey.candidate_name[0] == '\0') {
    warn("", "it is linked statically; link the shared library");
  } else if (!adopt(&survey.candidate, survey.family)) {
    warn(survey.candidate_name, "the system forbids changing its symbols in memory");
  }
  return 1;
}

void calor_mpi_find_library(void)
{
  if (calor_trace_wants(CALOR_TRACE_MPI))
    dl_iterate_phdr(find_locked, NULL);
}
