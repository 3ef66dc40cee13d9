/* Unwinds this program's own stacks. Each test leaves a known return address on the stack, and
 * expects to come through it to the root. */
#include "own-process.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
#define KEEP_FRAME() __asm__ volatile("" ::: "memory")

/* With the trap flag set, each instruction raises SIGTRAP. */
void start_stepping(void);
void stop_stepping(void);
/* Each calls its argument. */
void bare_pushes(void (*callee)(void));
void bare_realigned(void (*callee)(void));
void bare_frame_pointer(void (*callee)(void));
void lying_cfi(void (*callee)(void));
void never_returning(void (*callee)(void));
void frame_in_rbx(void (*callee)(void));
extern const char return_in_rdi[], after_clone[], plt_entry[], plt_head[], plt_head_jump[];

__asm__(".intel_syntax noprefix\n"
        ".pushsection .text\n"
        "start_stepping: pushfq; or qword ptr [rsp], 0x100; popfq; ret\n"
        "stop_stepping: pushfq; and qword ptr [rsp], ~0x100; popfq; ret\n"

        "bare_pushes: push rbx; push rbp; sub rsp, 40; mov ebx, 3; xor ebp, ebp\n"
        "1: dec ebx; jnz 1b; call rdi; add rsp, 40; pop rbp; pop rbx; ret\n"

        "bare_realigned: sub rsp, 24; mov [rsp], rbx; mov [rsp + 8], r12; mov rbx, rsp\n"
        "sub rsp, 512; and rsp, -256; xor r12d, r12d; call rdi; mov rsp, rbx\n"
        "mov rbx, [rsp]; mov r12, [rsp + 8]; add rsp, 24; ret\n"

        "bare_frame_pointer: push rbp; mov rbp, rsp; sub rsp, 32; call rdi\n"
        "lea rax, [rip + 1f]; jmp rax; 1: leave; ret\n"

        "lying_cfi: .cfi_startproc; push 0; push 1; push 2; call rdi; add rsp, 24; ret\n"
        ".cfi_endproc\n"

        /* It leaves a stale return address where the next function's `ret` would look. */
        "never_returning: xor ebp, ebp; push qword ptr [rsp]; call rdi\n"
        "push rbx; pop rbx; ret\n"

        "frame_in_rbx: .cfi_startproc; push rbx; .cfi_adjust_cfa_offset 8; .cfi_offset rbx, -16\n"
        "mov rbx, rsp; .cfi_def_cfa_register rbx; sub rsp, 64; call rdi; mov rsp, rbx\n"
        "pop rbx; .cfi_def_cfa rsp, 8; ret; .cfi_endproc\n"

        ".cfi_startproc; pop rdi; .cfi_adjust_cfa_offset -8; .cfi_register rip, rdi\n"
        "return_in_rdi: push rdi; ret; .cfi_endproc\n"

        "mov eax, 435; syscall; after_clone: test rax, rax; jz 1f; ret; 1: hlt\n"

        "plt_head: push qword ptr [rip + own_got]; plt_head_jump: jmp [rip + own_got + 8]\n"
        "plt_entry: jmp [rip + own_got + 16]; push 1; jmp plt_head\n"
        ".lcomm own_got, 24\n"
        ".popsection\n"
        ".att_syntax\n");

static GArray *frames;
static guint64 stack_top, landmark;
static CalorStackEnd last_end;
static volatile int sink;

static gboolean passes_landmark(void)
{
  const CalorCodeRange *code = find_own_code(landmark, NULL);

  for (guint i = 0; i < frames->len; i++) {
    const CalorUnwoundFrame *frame = &g_array_index(frames, CalorUnwoundFrame, i);
    if (frame->module == code->module && frame->elf_address == landmark - code->bias)
      return frame->is_return_address;
  }
  return FALSE;
}

static CalorStackEnd unwind(const CalorRegisters *registers, const CalorStackCopy *copies,
                            guint n_copies)
{
  return last_end = calor_unwind(registers, copies, n_copies, find_own_code, NULL, frames);
}

static void unwind_context(const ucontext_t *context)
{
  CalorRegisters registers = registers_of(context);
  CalorStackCopy copy = copy_stack(registers.values[CALOR_REGISTER_SP], stack_top);

  unwind(&registers, &copy, 1);
  g_free((void *)copy.bytes);
}

NOINLINE static void unwind_here(void)
{
  ucontext_t context = { 0 };

  getcontext(&context);
  unwind_context(&context);
}

NOINLINE static void run_from_landmark(void (*function)(void))
{
  landmark = GPOINTER_TO_SIZE(__builtin_return_address(0));
  stack_top = thread_stack_top();
  last_end = CALOR_STACK_NO_RULE;
  function();
  KEEP_FRAME();
}

static void assert_whole(void)
{
  g_assert_cmpint(last_end, ==, CALOR_STACK_WHOLE);
  g_assert_true(passes_landmark());
}

static void test_whole(gconstpointer function)
{
  run_from_landmark((void (*)(void))function);
  assert_whole();
}

static int compare_and_unwind(const void *a, const void *b)
{
  unwind_here();
  return 0;
}

static void through_libc(void)
{
  int pair[2] = { 0 };

  qsort(pair, 2, sizeof *pair, compare_and_unwind);
}

static void on_signal(int number)
{
  unwind_here();
  KEEP_FRAME();
}

static void through_signal(void)
{
  signal(SIGUSR1, on_signal);
  raise(SIGUSR1);
}

static void on_alternate_stack(int number, siginfo_t *info, void *interrupted)
{
  ucontext_t context = { 0 };
  stack_t stack;

  sigaltstack(NULL, &stack);
  getcontext(&context);
  CalorRegisters registers = registers_of(&context);
  CalorStackCopy copies[] = {
    copy_stack(registers.values[CALOR_REGISTER_SP], GPOINTER_TO_SIZE(stack.ss_sp) + stack.ss_size),
    copy_stack(registers_of(interrupted).values[CALOR_REGISTER_SP], stack_top),
  };
  g_assert_cmpint(unwind(&registers, copies, 1), ==, CALOR_STACK_COPY_ENDED);
  unwind(&registers, copies, 2);
  g_free((void *)copies[0].bytes);
  g_free((void *)copies[1].bytes);
}

static void through_alternate_stack(void)
{
  static char memory[1 << 18];
  struct sigaction action = { .sa_sigaction = on_alternate_stack,
                              .sa_flags = SA_SIGINFO | SA_ONSTACK };
  stack_t previous;

  sigaltstack(&(stack_t){ .ss_sp = memory, .ss_size = sizeof memory }, &previous);
  sigaction(SIGUSR1, &action, NULL);
  raise(SIGUSR1);
  sigaltstack(&previous, NULL);
}

static void through_frame_pointer(void)
{
  bare_frame_pointer(unwind_here);
}

static void through_generated_code(void)
{
  /* push rbp; mov rbp, rsp; call rdi; pop rbp; ret */
  static const guint8 code[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3 };
  void *page = mmap(NULL, sizeof code, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CalorCodeRange range = { GPOINTER_TO_SIZE(page), GPOINTER_TO_SIZE(page) + sizeof code };
  void (*volatile generated)(void (*)(void)) = page;

  memcpy(page, code, sizeof code);
  g_assert_no_errno(mprotect(page, sizeof code, PROT_READ | PROT_EXEC));
  generated(unwind_here);
  g_assert_cmpint(last_end, ==, CALOR_STACK_UNKNOWN_CODE);
  g_assert_null(g_array_index(frames, CalorUnwoundFrame, frames->len - 1).module);

  g_array_append_val(code_ranges, range);
  generated(unwind_here);
  g_array_set_size(code_ranges, code_ranges->len - 1);
  munmap(page, sizeof code);
}

static gpointer run_in_thread(gpointer unused)
{
  test_whole(unwind_here);
  return NULL;
}

static void test_thread(void)
{
  g_thread_join(g_thread_new("unwound", run_in_thread, NULL));
}

NOINLINE static void recurse(guint depth)
{
  if (depth > 0)
    recurse(depth - 1);
  else
    unwind_here();
  KEEP_FRAME();
}

static void test_depth(void)
{
  stack_top = thread_stack_top();
  recurse(1);
  guint shallow = frames->len;
  recurse(20001);
  g_assert_cmpint(last_end, ==, CALOR_STACK_WHOLE);
  g_assert_cmpuint(frames->len, ==, shallow + 20000);
}

static void test_context_root(void)
{
  static char memory[1 << 18];
  ucontext_t here, coroutine;

  getcontext(&coroutine);
  coroutine.uc_stack = (stack_t){ .ss_sp = memory, .ss_size = sizeof memory };
  coroutine.uc_link = &here;
  makecontext(&coroutine, unwind_here, 0);
  stack_top = GPOINTER_TO_SIZE(memory) + sizeof memory;
  last_end = CALOR_STACK_NO_RULE;
  swapcontext(&here, &coroutine);
  g_assert_cmpint(last_end, ==, CALOR_STACK_WHOLE);
  g_assert_false(g_array_index(frames, CalorUnwoundFrame, frames->len - 1).is_return_address);
}

static jmp_buf escape;

static void unwind_and_escape(void)
{
  unwind_here();
  longjmp(escape, 1);
}

static void test_no_guess_after_last_call(void)
{
  stack_top = thread_stack_top();
  if (setjmp(escape) == 0)
    never_returning(unwind_and_escape);
  g_assert_cmpint(last_end, ==, CALOR_STACK_NO_RULE);
}

/* A shorter copy gives the same frames, as far as it reaches. */
static void test_short_copies(void)
{
  ucontext_t context = { 0 };

  getcontext(&context);
  CalorRegisters registers = registers_of(&context);
  CalorStackCopy copy = copy_stack(registers.values[CALOR_REGISTER_SP], thread_stack_top());
  g_assert_cmpint(unwind(&registers, &copy, 1), ==, CALOR_STACK_WHOLE);
  g_autoptr(GArray) whole = g_array_copy(frames);

  for (copy.size = 0; unwind(&registers, &copy, 1) != CALOR_STACK_WHOLE; copy.size++) {
    g_assert_cmpint(last_end, ==, CALOR_STACK_COPY_ENDED);
    g_assert_cmpuint(frames->len, <, whole->len);
    for (guint i = 0; i < frames->len; i++)
      g_assert_cmphex(g_array_index(frames, CalorUnwoundFrame, i).elf_address, ==,
                      g_array_index(whole, CalorUnwoundFrame, i).elf_address);
  }
  g_assert_cmpuint(frames->len, ==, whole->len);
  g_free((void *)copy.bytes);
}

/* Pretends that the function which called this one is at `code`, having pushed so many words. */
NOINLINE static void unwind_from(const char *code, int n_pushed, guint64 rax)
{
  ucontext_t context = { 0 };
  guint64 *frame = __builtin_frame_address(0);

  context.uc_mcontext.gregs[REG_RIP] = (greg_t)code;
  context.uc_mcontext.gregs[REG_RSP] = (greg_t)(frame + 1 - n_pushed);
  context.uc_mcontext.gregs[REG_RBP] = (greg_t)frame[0];
  context.uc_mcontext.gregs[REG_RDI] = (greg_t)frame[1];
  context.uc_mcontext.gregs[REG_RAX] = (greg_t)rax;
  unwind_context(&context);
}

static void from_stubs(void)
{
  const struct {
    const char *code;
    int n_pushed;
  } places[] = {
    { plt_entry, 0 },     { plt_entry + 6, 0 }, { plt_entry + 8, 1 },  { plt_head, 1 },
    { plt_head_jump, 2 }, { after_clone, 0 },   { return_in_rdi, -1 },
  };

  unwind_from(after_clone, 0, 0);
  g_assert_cmpint(last_end, ==, CALOR_STACK_WHOLE);
  g_assert_cmpuint(frames->len, ==, 1);
  for (gsize i = 0; i < G_N_ELEMENTS(places); i++) {
    unwind_from(places[i].code, places[i].n_pushed, 1);
    assert_whole();
  }
}

static guint n_steps;

static void on_step(int number, siginfo_t *info, void *context)
{
  unwind_context(context);
  if (last_end != CALOR_STACK_WHOLE || !passes_landmark()) {
    const CalorUnwoundFrame *leaf = &g_array_index(frames, CalorUnwoundFrame, 0);
    g_error("the stack is lost (%d) at %s+%#lx", last_end, calor_elf_file_path(leaf->module),
            leaf->elf_address);
  }
  n_steps++;
}

NOINLINE static void clobber_saved_registers(void)
{
  __asm__ volatile("xor %%ebx, %%ebx; xor %%r12d, %%r12d" ::: "rbx", "r12", "cc");
}

NOINLINE static void realign(int length)
{
  _Alignas(64) volatile char aligned[64];
  volatile char variable[length];

  aligned[0] = variable[0] = 1;
  clobber_saved_registers();
  sink = aligned[0] + variable[0];
}

static void assorted_calls(void)
{
  struct timespec now;

  realign(sink % 2 + 100);
  bare_pushes(clobber_saved_registers);
  bare_realigned(clobber_saved_registers);
  lying_cfi(clobber_saved_registers);
  clock_gettime(CLOCK_MONOTONIC, &now);
  /* Its first call, which goes through the loader's lazy binding. */
  sink = (int)getpgrp();
}

static void step_through_every_instruction(void)
{
  struct sigaction action = { .sa_sigaction = on_step, .sa_flags = SA_SIGINFO };

  sigaction(SIGTRAP, &action, NULL);
  start_stepping();
  frame_in_rbx(assorted_calls);
  stop_stepping();
  g_assert_cmpuint(n_steps, >, 100);
}

static guint64 random_word(GRand *random, guint64 stack_address, gsize stack_size)
{
  const CalorCodeRange *code = &g_array_index(
      code_ranges, CalorCodeRange, g_rand_int_range(random, 0, (gint32)code_ranges->len));

  switch (g_rand_int_range(random, 0, 4)) {
  case 0:
    return (guint64)g_rand_int(random) << 32 | g_rand_int(random);
  case 1:
    return stack_address + g_rand_int(random) % stack_size / 8 * 8;
  default:
    return code->runtime_start + g_rand_int(random) % (code->runtime_end - code->runtime_start);
  }
}

static void test_garbage(void)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  guint64 words[256];
  guint n_continued = 0;

  for (guint round = 0; round < 3000; round++) {
    guint64 address = round % 2 ? 0x7000 : -sizeof words;
    CalorStackCopy copy = { address, (const guint8 *)words, sizeof words };
    CalorRegisters registers;

    for (gsize i = 0; i < G_N_ELEMENTS(words); i++)
      words[i] = random_word(random, address, sizeof words);
    memcpy(registers.values, words, sizeof registers.values);
    registers.values[CALOR_REGISTER_SP] = address;
    g_assert_cmpint(unwind(&registers, &copy, 1), <=, CALOR_STACK_TOO_DEEP);
    g_assert_cmpuint(frames->len, >, 0);
    n_continued += frames->len > 2;
  }
  g_assert_cmpuint(n_continued, >, 100);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  read_own_mappings();
  frames = g_array_new(FALSE, FALSE, sizeof(CalorUnwoundFrame));
  g_test_add_data_func("/unwinder/plain", unwind_here, test_whole);
  g_test_add_data_func("/unwinder/libc", through_libc, test_whole);
  g_test_add_data_func("/unwinder/signal", through_signal, test_whole);
  g_test_add_data_func("/unwinder/alternate-stack", through_alternate_stack, test_whole);
  g_test_add_data_func("/unwinder/frame-pointer", through_frame_pointer, test_whole);
  g_test_add_data_func("/unwinder/generated-code", through_generated_code, test_whole);
  g_test_add_data_func("/unwinder/stubs", from_stubs, test_whole);
  g_test_add_data_func("/unwinder/every-instruction", step_through_every_instruction, test_whole);
  g_test_add_func("/unwinder/thread", test_thread);
  g_test_add_func("/unwinder/depth", test_depth);
  g_test_add_func("/unwinder/context-root", test_context_root);
  g_test_add_func("/unwinder/no-guess-after-last-call", test_no_guess_after_last_call);
  g_test_add_func("/unwinder/short-copies", test_short_copies);
  g_test_add_func("/unwinder/garbage", test_garbage);
  return g_test_run();
}
