/* Reads the arguments of a call before the kernel has, when a bad one is still to end in EFAULT. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/uio.h>

bool calor_io_is_readable(const void *address, size_t size);

/* The bytes that a vector asks for; 0 for one that the kernel will refuse. */
uint64_t calor_io_vector_size(const struct iovec *vector, size_t n_parts);
