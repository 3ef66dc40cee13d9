#include "machine.h"

#include "io/io-hooks.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/auxv.h>

enum {
  SYSCALL_INSTRUCTION_SIZE = 2,
  ACTION_HAS_RESTORER = 0x04000000,
  AUXV_MIN_SIGNAL_STACK = 51,
  GET_SUPPORTED_FEATURES = 0x1021,
  GET_PERMITTED_FEATURES = 0x1022,
  AMX_TILES_FEATURE = 1 << 18,
  AMX_TILES_SIZE = 8192,
  /* With AVX-512: the most that a kernel needs which is too old to say. */
  OLD_SIGNAL_FRAME_SIZE = 3632,
};

const uint16_t calor_machine_elf_number = EM_X86_64;
const char calor_machine_loader_name[] = "ld-linux-x86-64.so.2";
const char calor_machine_vdso_clock_name[] = "__vdso_clock_gettime";

__asm__(".pushsection .text\n"
        ".globl calor_machine_outermost_frame\n"
        ".hidden calor_machine_outermost_frame\n"
        "calor_machine_outermost_frame:\n"
        "  .cfi_startproc\n"
        "  .cfi_undefined rip\n"
        "  ud2\n"
        "  .cfi_endproc\n"
        ".popsection");

long calor_machine_syscall(long number, long a, long b, long c, long d, long e, long f)
{
  bool is_read = number == SYS_read || number == SYS_pread64;
  register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;

  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  if (is_read && number > 0 && calor_io_count_own_read)
    calor_io_count_own_read(number);
  return number;
}

void calor_machine_copy(void *to, const void *from, size_t size)
{
  __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

/* Debuggers and libgcc know a signal frame by exactly these two instructions. */
__attribute__((visibility("hidden"))) void calor_machine_return_from_signal(void);
__asm__(".pushsection .text\n"
        "  nop\n"
        ".type calor_machine_return_from_signal, @function\n"
        "calor_machine_return_from_signal:\n"
        "  movq $15, %rax\n"
        "  syscall\n"
        ".size calor_machine_return_from_signal, . - calor_machine_return_from_signal\n"
        ".popsection");

void calor_machine_complete_action(CalorSignalAction *action)
{
  action->flags |= ACTION_HAS_RESTORER;
  action->restorer = calor_machine_return_from_signal;
}

size_t calor_machine_signal_frame_size(void)
{
  int saved_errno = errno;
  size_t size = getauxval(AUXV_MIN_SIGNAL_STACK);
  errno = saved_errno;
  if (size == 0)
    return OLD_SIGNAL_FRAME_SIZE;

  /* That figure counts the AMX tiles, which are saved only for a process that asked for them. */
  uint64_t supported = 0, permitted = 0;
  calor_syscall(SYS_arch_prctl, GET_SUPPORTED_FEATURES, &supported);
  calor_syscall(SYS_arch_prctl, GET_PERMITTED_FEATURES, &permitted);
  return supported & ~permitted & AMX_TILES_FEATURE ? size - AMX_TILES_SIZE : size;
}

void calor_machine_read_registers(const ucontext_t *context, uint64_t *registers)
{
  static const uint8_t by_dwarf_number[CALOR_WIRE_N_REGISTERS] = {
    REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
    REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
  };
  for (int i = 0; i < CALOR_WIRE_N_REGISTERS; i++)
    registers[i] = context->uc_mcontext.gregs[by_dwarf_number[i]];
}

uintptr_t calor_machine_stack_pointer(const ucontext_t *context)
{
  return context->uc_mcontext.gregs[REG_RSP];
}

/* The syscall instruction leaves its return address in rcx and the flags in r11. */
static bool is_before_call_return(const greg_t *registers, int distance)
{
  return registers[REG_RCX] == registers[REG_RIP] + distance
         && registers[REG_R11] == registers[REG_EFL];
}

/* The call's number is gone, but rt_sigprocmask shows in its arguments and its result. */
bool calor_machine_has_unblocked(const ucontext_t *context)
{
  const greg_t *registers = context->uc_mcontext.gregs;
  int how = (int)registers[REG_RDI];
  return is_before_call_return(registers, 0) && (how == SIG_UNBLOCK || how == SIG_SETMASK)
         && registers[REG_R10] == sizeof(uint64_t) && registers[REG_RAX] == 0;
}

/* The kernel put the outermost signal frame near the top, below a processor state of unknown size.
 * It is known by its description of this very stack. */
uintptr_t calor_machine_outer_stack_pointer(const stack_t *alternate, uintptr_t stack_pointer)
{
  uintptr_t base = (uintptr_t)alternate->ss_sp, top = base + alternate->ss_size;
  uintptr_t highest = (top - offsetof(ucontext_t, uc_sigmask)) & -16;

  for (uintptr_t at = highest; at >= stack_pointer; at -= 16) {
    const ucontext_t *frame = (const ucontext_t *)at;
    uintptr_t state = (uintptr_t)frame->uc_mcontext.fpregs;
    uintptr_t outer = calor_machine_stack_pointer(frame);
    if (frame->uc_stack.ss_sp == alternate->ss_sp && frame->uc_stack.ss_size == alternate->ss_size
        && state > at && state < top && (outer <= base || outer > top))
      return outer;
  }
  return 0;
}

bool calor_machine_is_restarting(const ucontext_t *context)
{
  /* Those that SA_RESTART decides on. Others, such as fork, are repeated whatever the flags say. */
  static const uint16_t interruptible[] = {
    SYS_accept,    SYS_accept4,  SYS_connect,      SYS_fcntl,           SYS_flock,
    SYS_getrandom, SYS_ioctl,    SYS_mq_timedsend, SYS_mq_timedreceive, SYS_open,
    SYS_openat,    SYS_read,     SYS_readv,        SYS_recvfrom,        SYS_recvmmsg,
    SYS_recvmsg,   SYS_sendfile, SYS_sendmmsg,     SYS_sendmsg,         SYS_sendto,
    SYS_splice,    SYS_wait4,    SYS_waitid,       SYS_write,           SYS_writev,
  };
  const greg_t *registers = context->uc_mcontext.gregs;
  if (!is_before_call_return(registers, SYSCALL_INSTRUCTION_SIZE))
    return false;

  if (registers[REG_RAX] == SYS_futex) {
    int command = (int)registers[REG_RSI] & FUTEX_CMD_MASK;
    return command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET;
  }
  for (size_t i = 0; i < sizeof interruptible / sizeof *interruptible; i++)
    if (registers[REG_RAX] == interruptible[i])
      return true;
  return false;
}

void calor_machine_cancel_restart(ucontext_t *context)
{
  context->uc_mcontext.gregs[REG_RIP] += SYSCALL_INSTRUCTION_SIZE;
  context->uc_mcontext.gregs[REG_RAX] = -EINTR;
}
