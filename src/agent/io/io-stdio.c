#include "io-stdio.h"

#include "io-call.h"
#include "rebinding.h"

/* A stretch of each table, which has been part of the ABI since glibc 2.1. */
typedef struct {
  ssize_t (*read)(FILE *stream, void *data, ssize_t size);
  ssize_t (*write)(FILE *stream, const void *data, ssize_t size);
  void *seek;
  int (*close)(FILE *stream);
} Methods;

static Methods original;
/* Stacks end in these, which the methods call and users know. */
static const void *read_leaf, *write_leaf, *close_leaf;

static ssize_t traced_read(FILE *stream, void *data, ssize_t size)
{
  if (!calor_io_is_traced())
    return original.read(stream, data, size);

  CalorIoCall call = { read_leaf, CALOR_CALL_SITE() };
  calor_io_begin(&call, CALOR_WIRE_IO_READ, calor_io_object(stream->_fileno), size);
  ssize_t result = original.read(stream, data, size);
  calor_io_stop(&call);
  calor_io_tell(&call, result, CALOR_IO_COUNTED);
  return result;
}

static ssize_t traced_write(FILE *stream, const void *data, ssize_t size)
{
  if (size <= 0 || !calor_io_is_traced())
    return original.write(stream, data, size);

  CalorIoCall call = { write_leaf, CALOR_CALL_SITE() };
  calor_io_begin(&call, CALOR_WIRE_IO_WRITE, calor_io_object(stream->_fileno), size);
  ssize_t result = original.write(stream, data, size);
  calor_io_stop(&call);
  calor_io_tell(&call, result, CALOR_IO_COUNTED);
  return result;
}

static int traced_close(FILE *stream)
{
  if (!calor_io_is_traced())
    return original.close(stream);

  CalorIoCall call = { close_leaf, CALOR_CALL_SITE() };
  calor_io_begin(&call, CALOR_WIRE_IO_OPEN, calor_io_closing_object(stream->_fileno), 0);
  int result = original.close(stream);
  calor_io_stop(&call);
  calor_io_tell(&call, 0, CALOR_IO_UNCOUNTED);
  return result;
}

static bool redirect_table(const CalorLoadedObject *libc, Methods *methods)
{
  return calor_loaded_overwrite(libc, (uintptr_t *)&methods->read, (uintptr_t)traced_read)
         && calor_loaded_overwrite(libc, (uintptr_t *)&methods->write, (uintptr_t)traced_write)
         && (methods->close != original.close
             || calor_loaded_overwrite(libc, (uintptr_t *)&methods->close,
                                       (uintptr_t)traced_close));
}

/* Most tables have no symbol, and their section differs between versions. So they are found by what
 * they hold. Returns 1 when all were redirected, -1 when not, and 0 for another object. */
static int redirect_in(struct dl_phdr_info *info, size_t size, void *data)
{
  const CalorLoadedObject libc = calor_loaded_object(info);
  int n_tables = 0;

  if (!calor_loaded_symbol(&libc, "gnu_get_libc_version"))
    return 0;
  original.read = (void *)calor_loaded_address(&libc, "_IO_file_read");
  original.write = (void *)calor_loaded_address(&libc, "_IO_file_write");
  original.close = (void *)calor_loaded_address(&libc, "_IO_file_close");
  read_leaf = (void *)calor_loaded_address(&libc, "read");
  write_leaf = (void *)calor_loaded_address(&libc, "write");
  close_leaf = (void *)calor_loaded_address(&libc, "close");

  for (int i = 0; original.read && original.write && original.close && i < libc.n_headers; i++) {
    const ElfW(Phdr) *header = &libc.headers[i];
    uintptr_t start = libc.bias + header->p_vaddr, end = start + header->p_filesz;
    if (header->p_type != PT_LOAD || !(header->p_flags & PF_W))
      continue;
    for (uintptr_t at = start & -sizeof at; at + sizeof(Methods) <= end; at += sizeof at) {
      Methods *methods = (Methods *)at;
      if (methods->read != original.read || methods->write != original.write)
        continue;
      if (!redirect_table(&libc, methods))
        return -1;
      n_tables++;
    }
  }
  return n_tables > 0 ? 1 : -1;
}

void calor_io_stdio_redirect(void)
{
  if (dl_iterate_phdr(redirect_in, NULL) != 1)
    calor_trace_warn("the streams of this C library could not be traced, as its tables were not "
                     "found or are sealed; the bytes of stdio are shown as [Unattributed I/O]");
}
