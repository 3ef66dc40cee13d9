/* Shows the collector which of the bytes that the kernel counts are explained, and tells it the
 * kernel's counters at the two moments that it would be too late for. */
#pragma once

#include <stdint.h>

/* For a new image, or the child of a fork. */
void calor_io_account_start(void);
/* `direction` is CALOR_WIRE_IO_BYTES_READ or CALOR_WIRE_IO_BYTES_WRITTEN. */
void calor_io_account_add(int direction, uint64_t n_bytes);
void calor_io_account_end_thread(void);
/* Before an exit or an exec. */
void calor_io_account_report(void);
