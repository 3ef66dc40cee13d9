/* The inside of a profile, and the steps that load one. */
#pragma once

#include "compare/matcher.h"
#include "grouping.h"
#include "intern-table.h"
#include "job.h"
#include "stream-reader.h"
#include "symbol-table.h"
#include "thread-events.h"

typedef enum {
  CALOR_ACTIVITY_EFFECTIVE,
  CALOR_ACTIVITY_SPIN,
  CALOR_ACTIVITY_OVERHEAD,
} CalorActivity;

enum {
  CALOR_N_ACTIVITIES = CALOR_ACTIVITY_OVERHEAD + 1
};

typedef struct {
  CalorEntity entity;
  const char *name, *path, *key;
  gboolean is_system;
  gboolean is_program;  /* the one that was launched */
  gboolean is_stand_in; /* it holds no code, so it is neither the user's nor the system's */
} CalorModule;

/* One stored build of a module, in one result. */
typedef struct {
  CalorModuleInfo info;
  guint result;
  guint32 build;                   /* equal for equal keys, in any result */
  CalorSymbolTable *symbols;       /* or NULL */
  const CalorJobMember *last_read; /* whose symbols were read last */
  CalorModule *module;
  guint32 *files, *functions; /* the profile's ids, by those of the symbol table */
} CalorImage;

/* One version of a source file. */
typedef struct {
  CalorEntity entity;
  CalorSourceFileInfo info;
  const char *name;
  guint result;
  /* Line numbers to and from the previous version; NULL when they are the same. */
  guint32 *to_previous, *from_previous;
  guint32 n_lines, n_previous_lines;
} CalorSourceFile;

/* The file that stands for code with no source, where an id is needed. */
#define CALOR_NO_SOURCE 1

typedef struct {
  CalorEntity entity;
  CalorFunction info;
  guint32 line; /* the id of the line where it is defined */
  gboolean is_nameless;
  const CalorImage *image;
  const CalorRoutine *routine; /* its largest, or NULL when it is only ever inlined */
  const CalorFunctionInfo *stored;
  const char *start_text;
} CalorFunctionEntity;

/* A group of threads: by process, process id, thread, thread id, rank or host. */
typedef struct {
  CalorEntity entity;
  const char *name, *process_name, *label;
  const char *host;
  int rank;
  guint32 number;      /* PID, TID or rank */
  gboolean is_known;   /* FALSE for the time of no known thread */
  gboolean is_program; /* it runs the program that was launched */
  const CalorStream *stream;
} CalorActor;

enum {
  CALOR_FIRST_ACTOR = CALOR_BY_PROCESS,
  CALOR_N_ACTOR_KINDS = CALOR_BY_HOST - CALOR_BY_PROCESS + 1,
};

/* An address as a frame has it. */
typedef struct {
  const CalorImage *image;     /* NULL for a frame that is no machine address */
  const CalorRoutine *routine; /* NULL when it is unresolved */
  guint64 elf_address;
  gboolean is_return_address;
  guint32 first_site, n_sites; /* the routine's own function, then those inlined into it */
} CalorAddress;

/* One function at one address. */
typedef struct {
  guint32 function, line, address;
  gboolean is_inlined;
} CalorSite;

typedef struct {
  guint32 address;
  guint32 cut; /* the stack whose frame is the outermost that is known, or 0 when it is whole */
  guint32 entry_point; /* the address of what its caller called, if that jumped here; or 0 */
  guint8 activity;     /* CalorActivity */
  guint8 is_in_mpi;    /* its frame is MPI's, or that of a library that MPI uses */
} CalorStackInfo;

/* The objects of all runs that are one sync object, region, file or the like. */
typedef struct {
  const char *label;
  const char *name; /* of its variable, or else of the function that has its site; or NULL */
  CalorObjectType type;
  guint32 site;   /* of its directive or its creation; 0 for a variable, or when it is unknown */
  guint32 region; /* of a barrier */
} CalorObjectGroup;

enum {
  CALOR_FIRST_OBJECT = CALOR_BY_SYNC_OBJECT,
  CALOR_N_OBJECT_KINDS = CALOR_N_GROUPINGS - CALOR_BY_SYNC_OBJECT,
};

/* The first ids of CALOR_BY_REGION, for time in no region. */
enum {
  CALOR_REGION_SERIAL = 1,
  CALOR_REGION_IDLE,
  CALOR_REGION_UNKNOWN,
};

/* Likewise for files, tasks and frame domains. */
enum {
  CALOR_NO_FILE = 1,
  CALOR_NO_TASK = 1,
  CALOR_UNKNOWN_TASK = 2,
  CALOR_NO_FRAME = 1,
};

/* One of a stream's objects, and the groups that hold it; 0 where it is in none. */
typedef struct {
  CalorObjectType type;
  guint32 sync_object, region, barrier, mpi_function, file, task, frame_domain, memory_object;
  guint32 event;         /* its place in the profile's events, from 1 */
  double scale;          /* of that event's counts, for multiplexing */
  guint32 task_depth;    /* the tasks among its parents */
  gboolean is_recursive; /* one of those is in its own group */
} CalorRunObject;

/* The kinds of event that queries sum. The first value of each is a time, or bytes for memory. */
typedef enum {
  CALOR_SERIES_SAMPLED,
  CALOR_SERIES_UNSAMPLED,
  CALOR_SERIES_WAIT,
  CALOR_SERIES_BLAME,
  CALOR_SERIES_SEGMENT,
  CALOR_SERIES_SERIAL, /* what the segments leave of the run; it is not stored */
  CALOR_SERIES_MPI_CALL,
  CALOR_SERIES_MPI_SEND, /* the time of these three is a part of the calls' */
  CALOR_SERIES_MPI_RECEIVE,
  CALOR_SERIES_MPI_COLLECTIVE,
  CALOR_SERIES_MPI_IMBALANCE, /* see mpi-trace.h; it is not stored */
  CALOR_SERIES_IO,
  CALOR_SERIES_ALLOCATION,
  CALOR_SERIES_TASK,
  CALOR_SERIES_EVENT, /* see hardware-events.h for these two */
  CALOR_SERIES_ACCESS,
  CALOR_SERIES_PEAK, /* these two are derived from what is stored; see resource-series.h */
  CALOR_SERIES_FRAME,
  CALOR_N_SERIES,
} CalorSeries;

G_STATIC_ASSERT(CALOR_N_SERIES <= 32);

/* What an event has besides its stack. */
typedef struct {
  guint32 thread, object; /* the stream's */
  guint32 cpu;
  guint32 region; /* the profile's */
  guint32 task;   /* the stream's object, or CALOR_TASK_NOT_STORED */
} CalorContext;

#define CALOR_TASK_NOT_STORED G_MAXUINT32

typedef struct {
  CalorContext context; /* with no region, which is known later; see calor_sample_context() */
  guint32 n_samples;
} CalorSampleContext;

#define CALOR_SAMPLE_BLOCK 1024

/* The table of a run's samples has only their times and CPU times. This is the rest. */
typedef struct {
  GArray *contexts;                         /* CalorSampleContext, each distinct one */
  GArray *stacks;                           /* guint32: those of the stream that have samples */
  guint32 *context_indexes, *stack_indexes; /* by sample */
  CalorTimeSpan *blocks; /* for each CALOR_SAMPLE_BLOCK samples: a time that holds them all */
  double cpu_ns;         /* of all */
  struct CalorKeptSums *kept;
} CalorSamples;

typedef struct {
  guint result;
  const CalorRun *run;
  CalorStream *stream;
  const CalorEventTable *series[CALOR_N_SERIES]; /* NULL where it has no such event */
  const gint64 *tasks[CALOR_N_SERIES];           /* the object of each event's task, or NULL */
  CalorImage **images;                           /* by the stream's module */
  CalorStackInfo *stacks;                        /* by the stream's stack */
  guint32 (*actors)[CALOR_N_ACTOR_KINDS];        /* by the stream's thread */
  guint32 *leaders;            /* by thread: the first of its rank and host; NULL outside a job */
  CalorRunObject *objects;     /* by the stream's object */
  double sample_s;             /* what a sample stands for, on average */
  double sample_bytes;         /* what a sampled allocation stands for; 0 with none */
  guint n_openmp_ranks;        /* that each have their serial time; at least 1, with regions */
  struct CalorLoadCurve *load; /* in a scaling study only */
  struct CalorUtilizationCurve *utilization; /* with waits only */
  struct CalorMpiTrace *mpi;                 /* with MPI calls only */
  CalorSamples samples;
} CalorRunData;

typedef struct {
  guint32 package; /* the profile's id */
  guint32 core;    /* counts from 1 in its result */
} CalorCpuPlace;

typedef struct {
  CalorResult info;
  CalorJob *job;
  guint first_run; /* in the profile's runs */
  GPtrArray *images;
  GHashTable *images_by_identity;
  GArray *ranks;         /* guint32: its groups by rank */
  CalorInternTable cpus; /* the manifests', by their number and their host */
  GArray *cpu_places;    /* CalorCpuPlace, by the id in `cpus` */
  gboolean has_siblings; /* some CPUs share a core */
  guint n_working_threads;
  double fault_quantum, load_quantum; /* the most that a sample with an address stands for */
} CalorSide;

struct CalorProfile {
  guint n_results;
  CalorSide *sides;
  GArray *runs; /* CalorRunData, of all results */
  /* Each holds the latest version of its entities, by id. */
  GPtrArray *modules, *files, *functions, *actors[CALOR_N_ACTOR_KINDS];
  /* A line's key is its file, and the result and number where it first appears. Code with no line
   * has file 0 and its function. */
  CalorInternTable lines;
  CalorInternTable cores, packages; /* by number; CALOR_NO_CPU when it is unknown */
  GArray *addresses, *sites;
  GArray *objects[CALOR_N_OBJECT_KINDS]; /* CalorObjectGroup, by id */
  guint8 *is_library; /* by function: system code, or code from a system header */
  CalorMetricFamily families;
  struct CalorEventSet *events;
  struct CalorNoise *noise; /* with two results */
  gboolean is_scaling_study;
  guint narrowest_result, widest_result; /* with the fewest and the most working threads */
  GPtrArray *warnings;
  GStringChunk *texts;
  GPtrArray *allocations;
  CalorReadBudget budget; /* of all its files */

  GMutex lock; /* for what follows, which is made when it is first needed */
  GPtrArray *views;
  struct CalorCodeMap *code_map;
  guint32 *site_groups[CALOR_FIRST_ACTOR];
  CalorInternTable late_lines; /* made with the code map; their ids follow those of `lines` */
};

/* Both last as long as the profile. For the time of loading only. */
gpointer calor_profile_alloc(CalorProfile *profile, gsize n_items, gsize item_size);
const char *calor_profile_printf(CalorProfile *profile, const char *format, ...)
    G_GNUC_PRINTF(2, 3);
/* `result` is named when there are several, unless it is CALOR_ALL_RESULTS. */
void calor_profile_warn(CalorProfile *profile, guint result, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
#define CALOR_ALL_RESULTS G_MAXUINT

/* The steps of loading, in order; each has a file of its own. */
gboolean calor_load_result(CalorProfile *profile, guint result, GError **error);
gboolean calor_check_admit(const CalorProfile *profile, guint result, GError **error);
void calor_read_topology(CalorProfile *profile, CalorSide *side);
void calor_index_samples(CalorRunData *run);
void calor_match_code(CalorProfile *profile, guint result);
void calor_match_actors(CalorProfile *profile, CalorRunData *run);
void calor_expand_frames(CalorProfile *profile);
void calor_match_objects(CalorProfile *profile);
void calor_check_comparability(CalorProfile *profile);
void calor_prepare_scaling(CalorProfile *profile);

static inline const char *calor_base_name(const char *path)
{
  const char *slash = strrchr(path, '/');
  return slash != NULL && slash[1] != '\0' ? slash + 1 : path;
}

static inline CalorRunData *calor_run_data(const CalorProfile *profile, guint result, guint run)
{
  return &g_array_index(profile->runs, CalorRunData, profile->sides[result].first_run + run);
}

static inline const CalorSite *calor_site(const CalorProfile *profile, guint32 site)
{
  return &g_array_index(profile->sites, CalorSite, site);
}

static inline const CalorAddress *calor_address(const CalorProfile *profile, guint32 address)
{
  return &g_array_index(profile->addresses, CalorAddress, address);
}

static inline const CalorModule *calor_function_module(const CalorProfile *profile,
                                                       guint32 function)
{
  const CalorFunctionEntity *entity = profile->functions->pdata[function];
  return profile->modules->pdata[entity->info.module];
}

const guint32 *calor_find_site_groups(const CalorProfile *profile, CalorGrouping grouping);

/* By site: the id of the group that holds it, under a grouping of code. */
static inline const guint32 *calor_site_groups(const CalorProfile *profile, CalorGrouping grouping)
{
  return g_atomic_pointer_get(&((CalorProfile *)profile)->site_groups[grouping])
             ?: calor_find_site_groups(profile, grouping);
}

static inline CalorContext calor_sample_context(const CalorRunData *run, guint32 index)
{
  CalorContext context = g_array_index(run->samples.contexts, CalorSampleContext, index).context;
  context.region = run->objects[context.object].region;
  return context;
}

static inline const CalorProcessInfo *calor_thread_process(const CalorStream *stream,
                                                           guint32 thread)
{
  return &g_array_index(stream->processes, CalorProcessInfo,
                        g_array_index(stream->threads, CalorThreadInfo, thread).process);
}

/* The index of one of its hosts. */
guint32 calor_side_host(const CalorSide *side, const char *name);
const CalorCpuPlace *calor_cpu_place(const CalorProfile *profile, const CalorRunData *run,
                                     const CalorContext *context);

/* Likewise for the other groupings; 0 when it is in no group. */
guint32 calor_context_group(const CalorProfile *profile, const CalorRunData *run,
                            const CalorContext *context, CalorGrouping grouping);

static inline gboolean calor_is_actor_grouping(CalorGrouping grouping)
{
  return (guint)(grouping - CALOR_FIRST_ACTOR) < CALOR_N_ACTOR_KINDS;
}

static inline gboolean calor_is_object_grouping(CalorGrouping grouping)
{
  return grouping >= CALOR_BY_SYNC_OBJECT;
}

static inline const CalorObjectGroup *calor_object_group(const CalorProfile *profile,
                                                         CalorGroup group)
{
  return &g_array_index(profile->objects[group.grouping - CALOR_FIRST_OBJECT], CalorObjectGroup,
                        group.id);
}

/* The innermost that is no library code; else the call into the leaf's module, or the leaf; 0 for
 * no stack. */
guint32 calor_stack_user_site(const CalorProfile *profile, const CalorRunData *run, guint32 stack);
