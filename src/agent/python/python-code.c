#include "python-code.h"

#include "trace-private.h"

#define FIELD CALOR_PYTHON_FIELD

enum {
  N_KNOWN_KEYS = 1 << 15
};

typedef struct {
  CalorWirePythonCode wire;
  uintptr_t data[CALOR_PYTHON_N_ARRAYS];
} Code;

/* A key that is pushed out is only sent again. */
static _Atomic uint64_t known_keys[N_KNOWN_KEYS];

static size_t array_size(const Code *code, int index)
{
  return (size_t)code->wire.arrays[index].length * code->wire.arrays[index].width;
}

static bool is_object(CalorPythonMemory *memory, uintptr_t object, size_t size, unsigned long flag)
{
  if (!calor_python_memory_holds(memory, object, size))
    return false;

  uintptr_t type = FIELD(uintptr_t, object, CALOR_PY_OBJECT_TYPE);
  return calor_python_memory_holds(memory, type + CALOR_PY_TYPE_FLAGS, sizeof flag)
         && FIELD(unsigned long, type, CALOR_PY_TYPE_FLAGS) & flag;
}

static uint32_t length_of(uintptr_t object, size_t limit)
{
  size_t length = FIELD(size_t, object, CALOR_PY_OBJECT_LENGTH);
  return length < limit ? length : limit;
}

static bool find_text(const CalorPythonLayout *layout, CalorPythonMemory *memory, uintptr_t text,
                      Code *code, int index)
{
  if (!is_object(memory, text, layout->ascii_data, CALOR_PY_IS_TEXT))
    return false;

  uint8_t state = FIELD(uint8_t, text, CALOR_PY_TEXT_STATE);
  uint32_t width = state >> CALOR_PY_TEXT_WIDTH_SHIFT & 7;
  uintptr_t data = text + layout->text_data;
  if (!(state & CALOR_PY_TEXT_IS_COMPACT))
    data = calor_python_memory_holds(memory, data, sizeof data) ? FIELD(uintptr_t, data, 0) : 0;
  else if (state & CALOR_PY_TEXT_IS_ASCII)
    data = text + layout->ascii_data;

  code->wire.arrays[index] =
      (CalorWirePythonArray){ length_of(text, CALOR_WIRE_MAX_PYTHON_NAME), width };
  code->data[index] = data;
  return width == 1 || width == 2 || width == 4;
}

static bool find_lines(CalorPythonMemory *memory, uintptr_t bytes, Code *code)
{
  if (!is_object(memory, bytes, CALOR_PY_BYTES_DATA, CALOR_PY_IS_BYTES))
    return false;
  code->wire.arrays[CALOR_PYTHON_LINES] =
      (CalorWirePythonArray){ length_of(bytes, CALOR_WIRE_MAX_LINE_TABLE), 1 };
  code->data[CALOR_PYTHON_LINES] = bytes + CALOR_PY_BYTES_DATA;
  return true;
}

/* The data is aligned, so its last word lies in one page. */
static uint64_t hash_data(uint64_t hash, uintptr_t data, size_t size)
{
  size_t n_spare = size % sizeof hash;

  for (size_t at = 0; at < size - n_spare; at += sizeof hash)
    hash = calor_hash_step(hash, FIELD(uint64_t, data, at));
  if (n_spare > 0)
    hash = calor_hash_step(hash, FIELD(uint64_t, data, size - n_spare) << (64 - 8 * n_spare));
  return hash;
}

static bool announce(const Code *code, uint32_t tid)
{
  size_t size = sizeof code->wire;
  for (int i = 0; i < CALOR_PYTHON_N_ARRAYS; i++)
    size += array_size(code, i);

  CalorWireHeader *header = calor_agent_claim(CALOR_WIRE_PYTHON, tid, size);
  if (!header) {
    calor_agent_count_lost(CALOR_WIRE_PYTHON);
    return false;
  }

  char *end = (char *)(header + 1) + sizeof code->wire;
  calor_machine_copy(header + 1, &code->wire, sizeof code->wire);
  for (int i = 0; i < CALOR_PYTHON_N_ARRAYS; i++) {
    calor_machine_copy(end, (const void *)code->data[i], array_size(code, i));
    end += array_size(code, i);
  }
  calor_channel_push(calor_agent.channel, header);
  return true;
}

uint64_t calor_python_code_key(const CalorPythonLayout *layout, CalorPythonMemory *memory,
                               uintptr_t object, uint32_t tid)
{
  Code code;
  if (!find_text(layout, memory, FIELD(uintptr_t, object, CALOR_PY_CODE_NAME), &code,
                 CALOR_PYTHON_NAME)
      || !find_text(layout, memory, FIELD(uintptr_t, object, CALOR_PY_CODE_FILE), &code,
                    CALOR_PYTHON_FILE)
      || !find_lines(memory, FIELD(uintptr_t, object, CALOR_PY_CODE_LINES), &code))
    return 0;

  code.wire.kind = CALOR_WIRE_PYTHON_CODE;
  code.wire.first_line = FIELD(int32_t, object, layout->code_first_line);
  uint64_t hash = calor_hash_step(CALOR_HASH_SEED, (uint32_t)code.wire.first_line);
  for (int i = 0; i < CALOR_PYTHON_N_ARRAYS; i++) {
    size_t size = array_size(&code, i);
    if (size > 0 && !calor_python_memory_holds(memory, code.data[i], size))
      return 0;
    hash =
        hash_data(calor_hash_step(hash, size << 8 | code.wire.arrays[i].width), code.data[i], size);
  }
  code.wire.key = hash | 1;

  _Atomic uint64_t *known = &known_keys[(hash >> 32) % N_KNOWN_KEYS];
  if (atomic_load_explicit(known, memory_order_acquire) != code.wire.key) {
    if (!announce(&code, tid))
      return 0;
    atomic_store_explicit(known, code.wire.key, memory_order_release);
  }
  return code.wire.key;
}
