/* Which file each process has mapped where, whether as code or as data. */
#pragma once

#include "recorder/recording.h"
#include "stream-writer.h"

typedef struct CalorMappedFiles CalorMappedFiles;

CalorMappedFiles *calor_mapped_files_new(CalorStreamWriter *writer);
void calor_mapped_files_free(CalorMappedFiles *files);

/* Replaces whatever the mapping overlaps. */
void calor_mapped_files_map(CalorMappedFiles *files, guint32 pid, const CalorMapping *mapping);
void calor_mapped_files_fork(CalorMappedFiles *files, guint32 parent_pid, guint32 pid);
void calor_mapped_files_forget(CalorMappedFiles *files, guint32 pid);
/* For when reports were lost. */
void calor_mapped_files_forget_all(CalorMappedFiles *files);

/* The stream's object for the file at an address, or 0. /proc is asked for one that is unknown. */
guint32 calor_mapped_files_find(CalorMappedFiles *files, guint32 pid, guint64 runtime_address);
