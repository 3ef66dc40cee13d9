/* One process image under a check: its board, its mappings and what its engine has written. */
#pragma once

#include "check-code.h"
#include "helgrind-xml.h"
#include "sanitizer-log.h"
#include "wire-check.h"

enum {
  CALOR_CHECK_MAX_PROBLEMS = 100000 /* that one run stores, before duplicates are merged */
};

/* What the images of a run share. */
typedef struct {
  CalorRecorder *recorder;
  CalorCheckCode *code;
  guint level;
  guint n_problems;
} CalorCheckContext;

typedef struct {
  CalorCheckContext *context;
  char *stem; /* the path of its files, without their suffixes */
  const CalorCheckBoard *board;
  /* Copies from the board, which the target can overwrite. */
  guint32 pid;
  CalorCheckHost host;
  guint64 start_ns;
  char *name;

  CalorProcess *process;
  GHashTable *threads; /* CalorThread, by the engine's number */
  guint64 maps_offset, report_offset;
  CalorHelgrindXml *xml; /* one of these two, or neither */
  CalorSanitizerLog *log;
  GPtrArray *findings; /* CalorFinding that wait to be stored */

  guint64 stall_signature;
  guint n_stalled_looks;
  gboolean is_gone, was_replaced;
} CalorCheckImage;

/* NULL when the board is none. */
CalorCheckImage *calor_check_image_open(CalorCheckContext *context, const char *stem);
/* It removes the files. */
void calor_check_image_free(CalorCheckImage *image);

/* Takes what has been written. Findings wait a while, so that locks which were held are released
 * and a short run's counts are known. */
void calor_check_image_read(CalorCheckImage *image, gboolean is_last);
/* Judges a finding whose frames are placed, stores it, and frees it. */
void calor_check_image_report(CalorCheckImage *image, CalorFinding *finding);
/* Stores the rest, and ends its process. */
void calor_check_image_finish(CalorCheckImage *image);

/* How many threads it has had in its life. */
guint calor_check_image_n_threads(const CalorCheckImage *image);
guint calor_check_image_n_slots(const CalorCheckImage *image);
/* The engine's number for the thread in a slot, and back; 0 and NULL for none. */
guint32 calor_check_image_thread(const CalorCheckImage *image, const CalorCheckThread *slot);
const CalorCheckThread *calor_check_image_slot(const CalorCheckImage *image, guint32 thread);
/* The thread's id in the stream; 0 for 0. */
guint32 calor_check_image_stream_thread(CalorCheckImage *image, guint32 thread);
/* The module whose data may hold an address, and the address in it; or NULL. */
CalorModule *calor_check_image_find_data(const CalorCheckImage *image, guint64 runtime_address,
                                         guint64 *elf_address);

/* finding-judge.c. Whether a finding is the program's; it also sets its flags. */
gboolean calor_finding_judge(CalorCheckImage *image, CalorFinding *finding);
/* Whether a program only starts the ranks of a job, so that its threads are not the user's. */
gboolean calor_check_is_launcher(const char *name);
/* finding-store.c. */
void calor_finding_store(CalorCheckImage *image, const CalorFinding *finding);

/* board-locks.c. */
/* Gives a spot the frames of a call, from the stack itself if `is_waiting` there. */
void calor_board_unwind(CalorCheckImage *image, const CalorCheckSite *site, gboolean is_waiting,
                        CalorSpot *spot);
/* Appends a spot for each lock that the thread holds now. */
void calor_board_add_held(CalorCheckImage *image, const CalorCheckThread *slot,
                          CalorFinding *finding);
/* Adds the locks that an engine has not named, and where those that it has were taken. */
void calor_board_infer_held(CalorCheckImage *image, CalorFinding *finding);
/* Reports the threads that have ended with a lock. */
void calor_board_report_abandoned(CalorCheckImage *image);

/* board-deadlock.c. To be called at a steady pace. TRUE once it has reported a deadlock. */
gboolean calor_board_look_for_deadlock(CalorCheckImage *image);
