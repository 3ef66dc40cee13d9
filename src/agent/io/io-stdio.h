/* glibc's streams reach the kernel past the exported read() and write(), but always through their
 * tables of methods. Redirecting those tables traces every stream, however it is used. */
#pragma once

/* Once for each image. Warns if it cannot be done. */
void calor_io_stdio_redirect(void);
