#include "ranks-data.h"

#include "job.h"

#include <glib/gi18n.h>

#define MPI_BAR .has_bar = TRUE, .color = CALOR_COLOR_MPI, .part_color = CALOR_COLOR_MPI_WAIT
#define IMBALANCE_HELP N_("The part of MPI Time that waited for a late rank; it starts the bar")

const CalorFigureColumn calor_load_columns[] = {
  [CALOR_LOAD_RANK] = { N_("Rank"), NULL, 4 },
  [CALOR_LOAD_HOST] = { N_("Host"), NULL, 10, 1, .is_text = TRUE },
  [CALOR_LOAD_WORK] = { N_("Effective Time"), N_("CPU Time less spin and overhead"), 16, 3,
                        .has_bar = TRUE, .color = CALOR_COLOR_RUNNING },
  [CALOR_LOAD_MPI] = { N_("MPI Time"), N_("Time in MPI calls, running or not"), 16, 3, MPI_BAR },
  [CALOR_LOAD_IMBALANCE] = { N_("Imbalance"), IMBALANCE_HELP, 7 },
};

const CalorFigureColumn calor_collective_columns[] = {
  [CALOR_COLLECTIVE_NAME] = { N_("Function"), NULL, 18, 1, .is_text = TRUE },
  [CALOR_COLLECTIVE_LOCATION] = { N_("Called From"), NULL, 28, 3, .is_text = TRUE },
  [CALOR_COLLECTIVE_TIME] = { N_("MPI Time"), N_("Summed over the ranks"), 18, 2, MPI_BAR },
  [CALOR_COLLECTIVE_IMBALANCE] = { N_("Imbalance"), IMBALANCE_HELP, 7 },
  [CALOR_COLLECTIVE_CALLS] = { N_("Calls"), N_("Summed over the ranks"), 9 },
  [CALOR_COLLECTIVE_SIZE] = { N_("Ranks"), N_("The size of the communicator"), 5 },
  [CALOR_COLLECTIVE_SENT] = { N_("Sent"), N_("The bytes of the send buffers"), 9 },
  [CALOR_COLLECTIVE_RECEIVED] = { N_("Received"), N_("The bytes of the receive buffers"), 9 },
};

CalorRanksData *calor_ranks_data_new(CalorProfile *profile, const CalorFilter *filter, guint result)
{
  CalorRanksData data = { calor_profile_ref(profile), calor_filter_copy(filter), result };

  return g_memdup2(&data, sizeof data);
}

void calor_ranks_data_free(gpointer pointer)
{
  CalorRanksData *data = pointer;

  g_free(data->balance);
  g_clear_pointer(&data->matrix, calor_message_matrix_free);
  g_clear_pointer(&data->collectives, g_array_unref);
  g_clear_pointer(&data->loads, g_array_unref);
  calor_filter_free(data->filter);
  calor_profile_unref(data->profile);
  g_free(data);
}

char *calor_ranks_data_path(const CalorRanksData *data, int rank)
{
  return calor_job_rank_path(calor_profile_result(data->profile, data->result)->path, rank);
}

CalorGroup calor_ranks_data_group(const CalorRanksData *data, int rank)
{
  for (guint i = 0; i < data->loads->len; i++) {
    const CalorFigureRow *row = &g_array_index(data->loads, CalorFigureRow, i);

    if (row->cells[CALOR_LOAD_RANK].number == rank)
      return row->group;
  }
  return (CalorGroup){ CALOR_BY_RANK };
}

static CalorFigure mpi_time(double time_s, double imbalance_s)
{
  CalorFigure figure = calor_figure_of(time_s, CALOR_UNIT_SECONDS);

  figure.part = imbalance_s;
  return figure;
}

static void judge_balance(CalorRanksData *data, const GArray *loads)
{
  const CalorRankLoad *first = &g_array_index(loads, CalorRankLoad, 0);
  const CalorRankLoad *least = first, *most = first;
  double sum_s = 0;

  for (const CalorRankLoad *load = first; load < first + loads->len; load++) {
    least = load->work_s < least->work_s ? load : least;
    most = load->work_s >= most->work_s ? load : most;
    sum_s += load->work_s;
  }

  g_autofree char *low = calor_value_format(least->work_s, CALOR_UNIT_SECONDS);
  g_autofree char *mean = calor_value_format(sum_s / loads->len, CALOR_UNIT_SECONDS);
  g_autofree char *high = calor_value_format(most->work_s, CALOR_UNIT_SECONDS);
  g_autofree char *path = calor_ranks_data_path(data, most->rank);

  data->balance = g_strdup_printf(_("Least work %s (rank %d) · Mean %s · Most %s (rank %d)"), low,
                                  least->rank, mean, high, most->rank);
  data->idlest = least->rank;
  data->busiest = most->rank;
  data->has_rank_paths = calor_job_exists(path);
}

static void add_loads(CalorRanksData *data, const GArray *loads)
{
  data->loads = calor_figure_rows_new();
  if (loads->len > 0)
    judge_balance(data, loads);
  for (guint i = 0; i < loads->len; i++) {
    const CalorRankLoad *load = &g_array_index(loads, CalorRankLoad, i);
    CalorFigureRow row = { .group = load->group, .is_strong = load->rank == data->busiest };

    row.cells[CALOR_LOAD_RANK] = calor_figure_of(load->rank, CALOR_UNIT_ID);
    row.cells[CALOR_LOAD_HOST].text = g_strdup(load->host);
    row.cells[CALOR_LOAD_WORK] = calor_figure_of(load->work_s, CALOR_UNIT_SECONDS);
    row.cells[CALOR_LOAD_MPI] = mpi_time(load->mpi_s, load->imbalance_s);
    row.cells[CALOR_LOAD_IMBALANCE] = calor_figure_of(load->imbalance_s, CALOR_UNIT_SECONDS);
    g_array_append_val(data->loads, row);
  }
}

static void add_collectives(CalorRanksData *data)
{
  g_autoptr(GArray) calls = calor_mpi_collectives(data->profile, data->filter, data->result);

  data->collectives = calor_figure_rows_new();
  for (guint i = 0; i < calls->len; i++) {
    const CalorMpiCollective *call = &g_array_index(calls, CalorMpiCollective, i);
    CalorFigureRow row = { .group = call->function, .place = call->place };

    row.cells[CALOR_COLLECTIVE_NAME].text = g_strdup(call->name);
    row.cells[CALOR_COLLECTIVE_LOCATION].text = calor_place_describe(data->profile, call->place);
    row.cells[CALOR_COLLECTIVE_TIME] = mpi_time(call->time_s, call->imbalance_s);
    row.cells[CALOR_COLLECTIVE_IMBALANCE] = calor_figure_of(call->imbalance_s, CALOR_UNIT_SECONDS);
    row.cells[CALOR_COLLECTIVE_CALLS] = calor_figure_of(call->n_calls, CALOR_UNIT_COUNT);
    row.cells[CALOR_COLLECTIVE_SIZE] = calor_figure_of(call->size, CALOR_UNIT_COUNT);
    row.cells[CALOR_COLLECTIVE_SENT] = calor_figure_of(call->n_sent_bytes, CALOR_UNIT_BYTES);
    row.cells[CALOR_COLLECTIVE_RECEIVED] =
        calor_figure_of(call->n_received_bytes, CALOR_UNIT_BYTES);
    g_array_append_val(data->collectives, row);
  }
}

gpointer calor_ranks_data_load(gpointer input, GCancellable *cancellable, GError **error)
{
  const CalorRanksData *request = input;
  CalorRanksData *data = calor_ranks_data_new(request->profile, request->filter, request->result);
  g_autoptr(GArray) loads = calor_rank_loads(data->profile, data->filter, data->result);
  g_autoptr(GArray) pairs = calor_mpi_pairs(data->profile, data->filter, data->result);

  add_loads(data, loads);
  add_collectives(data);
  data->matrix = calor_message_matrix_new(pairs, loads);
  return data;
}
