/* Turns registers and a copy of the stack into frames, using nothing but the copied bytes. */
#pragma once

#include "elf-file.h"

/* Indexed by DWARF number: rax rdx rcx rbx rsi rdi rbp rsp r8..r15 rip. */
enum {
  CALOR_REGISTER_FP = 6,
  CALOR_REGISTER_SP = 7,
  CALOR_REGISTER_IP = 16,
  CALOR_N_REGISTERS = 17,
};

typedef struct {
  guint64 values[CALOR_N_REGISTERS];
} CalorRegisters;

/* A piece of the target's stack. A sample on an alternate signal stack has two. */
typedef struct {
  guint64 runtime_address;
  const guint8 *bytes;
  gsize size;
} CalorStackCopy;

/* The cached unwind rules of one module, shared by all processes that map it. */
typedef struct CalorUnwindTable CalorUnwindTable;

CalorUnwindTable *calor_unwind_table_new(CalorElfFile *file, const char *const *search_dirs);
void calor_unwind_table_free(CalorUnwindTable *table);
/* From now on any number of threads may unwind with it at once. It then takes up to twice the
 * memory. */
void calor_unwind_table_share(CalorUnwindTable *table);

/* One executable mapping of the target. */
typedef struct {
  guint64 runtime_start, runtime_end;
  guint64 bias;            /* elf_address = runtime_address - bias */
  CalorUnwindTable *table; /* NULL for code with no file */
  gpointer module;         /* the caller's own; handed back in frames */
} CalorCodeRange;

typedef const CalorCodeRange *(*CalorFindCode)(guint64 runtime_address, gpointer user_data);

typedef struct {
  gpointer module; /* NULL where no mapping holds the address, which then is a runtime address */
  guint64 elf_address;
  gboolean is_return_address;
  guint64 stack_pointer; /* the frame reaches from here up to its caller's */
} CalorUnwoundFrame;

typedef enum {
  CALOR_STACK_WHOLE,
  CALOR_STACK_COPY_ENDED,   /* the stack outran its copy */
  CALOR_STACK_NO_RULE,      /* no CFI, and no usable frame pointer */
  CALOR_STACK_BAD_FRAME,    /* a rule led to something that is no frame */
  CALOR_STACK_UNKNOWN_CODE, /* an address outside every known mapping */
  CALOR_STACK_TOO_DEEP,
} CalorStackEnd;

enum {
  CALOR_MAX_FRAMES = 1 << 18
};

/* Replaces the content of `frames` with CalorUnwoundFrame, leaf first; there is always one. */
CalorStackEnd calor_unwind(const CalorRegisters *registers, const CalorStackCopy *copies,
                           guint n_copies, CalorFindCode find_code, gpointer user_data,
                           GArray *frames);
