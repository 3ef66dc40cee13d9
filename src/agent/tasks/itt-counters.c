/* The counters of the ITT API. */
#include "itt.h"

/* The types of a value, by their numbers in the interface. */
enum {
  TYPE_U64 = 1,
  TYPE_S64,
  TYPE_U32,
  TYPE_S32,
  TYPE_U16,
  TYPE_S16,
  TYPE_FLOAT,
  TYPE_DOUBLE,
};

static CalorIttCounter *counter_create(const char *name, const char *domain)
{
  return calor_itt_counter(name, domain, TYPE_U64);
}

static CalorIttCounter *counter_create_v3(const CalorIttDomain *domain, const char *name, int type)
{
  return calor_itt_counter(name, domain ? domain->name : NULL, type);
}

/* 0 when there is nothing to do. */
static uint32_t object_of(CalorIttCounter *counter)
{
  if (!calor_tasks_are_wanted())
    return 0;
  if (!counter) {
    calor_tasks_count_fault(CALOR_TASK_FAULT_NO_HANDLE);
    return 0;
  }
  if (counter->cached == 0) {
    uint32_t domain =
        counter->domain
            ? calor_tasks_named_object(CALOR_TRACE_DOMAIN, counter->domain, CALOR_TERMINATED, 0)
            : 0;
    counter->cached =
        calor_tasks_named_object(CALOR_TRACE_COUNTER, counter->name, CALOR_TERMINATED, domain);
  }
  return counter->cached;
}

static bool read_value(int type, const void *pointer, CalorCounterValue *value)
{
  union {
    double real;
    uint64_t bits;
  } read;

  switch (pointer ? type : 0) {
  case TYPE_U64:
  case TYPE_S64:
  case TYPE_DOUBLE:
    calor_machine_copy(&read, pointer, sizeof read);
    break;
  case TYPE_U32:
    read.bits = *(const uint32_t *)pointer;
    break;
  case TYPE_S32:
    read.bits = *(const int32_t *)pointer;
    break;
  case TYPE_U16:
    read.bits = *(const uint16_t *)pointer;
    break;
  case TYPE_S16:
    read.bits = *(const int16_t *)pointer;
    break;
  case TYPE_FLOAT:
    read.real = *(const float *)pointer;
    break;
  default:
    return false;
  }
  value->form = type >= TYPE_FLOAT ? CALOR_COUNTER_REAL
                : type == TYPE_U64 ? CALOR_COUNTER_UNSIGNED
                                   : CALOR_COUNTER_SIGNED;
  value->bits = read.bits;
  return true;
}

static void set_at(CalorIttCounter *counter, const void *pointer, uint64_t time_ns)
{
  uint32_t object = object_of(counter);
  CalorCounterValue value;

  if (object != 0 && read_value(counter->type, pointer, &value))
    calor_tasks_set_counter(object, value, time_ns);
  else if (object != 0)
    calor_tasks_count_fault(CALOR_TASK_FAULT_NO_HANDLE);
}

static void counter_set_value(CalorIttCounter *counter, const void *pointer)
{
  set_at(counter, pointer, 0);
}

static void counter_set_value_ex(CalorIttCounter *counter, const CalorIttClock *clock,
                                 uint64_t timestamp, const void *pointer)
{
  if (calor_tasks_are_wanted())
    set_at(counter, pointer, calor_itt_time(clock, timestamp));
}

static void counter_inc_delta(CalorIttCounter *counter, uint64_t step)
{
  uint32_t object = object_of(counter);

  if (object != 0)
    calor_tasks_add_to_counter(object, (int64_t)step);
}

static void counter_dec_delta(CalorIttCounter *counter, uint64_t step)
{
  counter_inc_delta(counter, -step);
}

static void counter_inc(CalorIttCounter *counter)
{
  counter_inc_delta(counter, 1);
}

static void counter_dec(CalorIttCounter *counter)
{
  counter_dec_delta(counter, 1);
}

static void counter_inc_delta_v3(const CalorIttDomain *domain, const CalorIttString *name,
                                 uint64_t step)
{
  counter_inc_delta(counter_create_v3(domain, name ? name->text : NULL, TYPE_U64), step);
}

static void counter_dec_delta_v3(const CalorIttDomain *domain, const CalorIttString *name,
                                 uint64_t step)
{
  counter_inc_delta_v3(domain, name, -step);
}

static void counter_inc_v3(const CalorIttDomain *domain, const CalorIttString *name)
{
  counter_inc_delta_v3(domain, name, 1);
}

static void counter_dec_v3(const CalorIttDomain *domain, const CalorIttString *name)
{
  counter_dec_delta_v3(domain, name, 1);
}

const CalorIttFunction calor_itt_counter_functions[] = {
  { "counter_create", counter_create },
  { "counter_create_typed", calor_itt_counter },
  { "counter_create_v3", counter_create_v3 },
  { "counter_dec", counter_dec },
  { "counter_dec_delta", counter_dec_delta },
  { "counter_dec_delta_v3", counter_dec_delta_v3 },
  { "counter_dec_v3", counter_dec_v3 },
  { "counter_inc", counter_inc },
  { "counter_inc_delta", counter_inc_delta },
  { "counter_inc_delta_v3", counter_inc_delta_v3 },
  { "counter_inc_v3", counter_inc_v3 },
  { "counter_set_value", counter_set_value },
  { "counter_set_value_ex", counter_set_value_ex },
  { "counter_set_value_v3", counter_set_value },
  { NULL },
};
