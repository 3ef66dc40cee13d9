#include "finding.h"

CalorFinding *calor_finding_new(CalorProblemType type, const char *message)
{
  CalorFinding *finding = g_new0(CalorFinding, 1);

  finding->type = type;
  finding->count = 1;
  finding->spots = g_ptr_array_new_with_free_func((GDestroyNotify)calor_spot_free);
  calor_finding_set_message(finding, message);
  return finding;
}

void calor_finding_free(CalorFinding *finding)
{
  g_ptr_array_unref(finding->spots);
  g_free(finding->message);
  g_free(finding);
}

void calor_finding_set_message(CalorFinding *finding, const char *message)
{
  char *copy = g_utf8_make_valid(message, -1);

  g_free(finding->message);
  finding->message = copy;
}

CalorSpot *calor_spot_new(CalorLocationRole role, guint32 thread)
{
  CalorSpot *spot = g_new0(CalorSpot, 1);

  spot->role = role;
  spot->thread = thread;
  spot->frames = g_array_new(FALSE, FALSE, sizeof(CalorUnwoundFrame));
  return spot;
}

void calor_spot_free(CalorSpot *spot)
{
  g_array_unref(spot->frames);
  g_free(spot);
}

void calor_spot_add_frame(CalorSpot *spot, guint64 runtime_address, gboolean is_return_address)
{
  const CalorUnwoundFrame frame = { NULL, runtime_address, is_return_address };

  if (spot->frames->len < CALOR_FINDING_MAX_FRAMES)
    g_array_append_val(spot->frames, frame);
}

CalorSpot *calor_finding_add_spot(CalorFinding *finding, CalorLocationRole role, guint32 thread)
{
  CalorSpot *spot = calor_spot_new(role, thread);

  if (finding->spots->len >= CALOR_FINDING_MAX_SPOTS)
    g_ptr_array_remove_index(finding->spots, finding->spots->len - 1);
  g_ptr_array_add(finding->spots, spot);
  return spot;
}

CalorSpot *calor_finding_find_spot(const CalorFinding *finding, CalorLocationRole role)
{
  for (guint i = 0; i < finding->spots->len; i++) {
    CalorSpot *spot = finding->spots->pdata[i];
    if (spot->role == role)
      return spot;
  }
  return NULL;
}

/* Valgrind puts commas into large numbers. */
guint64 calor_number_after(const char *text, const char *label)
{
  const char *start = strstr(text, label);
  char *end = NULL;

  if (!start)
    return 0;

  guint64 number = g_ascii_strtoull(start + strlen(label), &end, 0);
  while (end[0] == ',' && strspn(end + 1, "0123456789") == 3)
    number = number * 1000 + g_ascii_strtoull(end + 1, &end, 10);
  return number;
}
