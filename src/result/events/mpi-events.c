#include "mpi-events.h"

#define CALL_VALUES                                                                                \
  [CALOR_MPI_TIME] = { "time", CALOR_VALUE_NANOSECONDS },                                          \
  [CALOR_MPI_COUNT] = { "count", CALOR_VALUE_COUNT },                                              \
  [CALOR_MPI_STATE] = { "state", CALOR_VALUE_ID }

static const CalorValueColumn call_values[CALOR_N_MPI_CALL_VALUES] = { CALL_VALUES };

static const CalorValueColumn message_values[CALOR_N_MPI_MESSAGE_VALUES] = {
  CALL_VALUES,
  [CALOR_MPI_MESSAGE_BYTES] = { "bytes", CALOR_VALUE_BYTES },
  [CALOR_MPI_MESSAGE_PEER] = { "peer", CALOR_VALUE_ID },
  [CALOR_MPI_MESSAGE_COMMUNICATOR] = { "communicator", CALOR_VALUE_ID },
  [CALOR_MPI_MESSAGE_SEQUENCE] = { "sequence", CALOR_VALUE_ID },
  [CALOR_MPI_MESSAGE_TAG] = { "tag", CALOR_VALUE_ID },
};

static const CalorValueColumn collective_values[CALOR_N_MPI_COLLECTIVE_VALUES] = {
  CALL_VALUES,
  [CALOR_MPI_COLLECTIVE_SENT] = { "sent", CALOR_VALUE_BYTES },
  [CALOR_MPI_COLLECTIVE_RECEIVED] = { "received", CALOR_VALUE_BYTES },
  [CALOR_MPI_COLLECTIVE_SIZE] = { "size", CALOR_VALUE_ID },
  [CALOR_MPI_COLLECTIVE_COMMUNICATOR] = { "communicator", CALOR_VALUE_ID },
  [CALOR_MPI_COLLECTIVE_SEQUENCE] = { "sequence", CALOR_VALUE_ID },
  [CALOR_MPI_COLLECTIVE_ROOT] = { "root", CALOR_VALUE_ID },
  [CALOR_MPI_COLLECTIVE_FLOW] = { "flow", CALOR_VALUE_ID },
};

const CalorEventKind calor_event_mpi_call = { "mpi-call", TRUE, TRUE, CALOR_N_MPI_CALL_VALUES,
                                              call_values };
const CalorEventKind calor_event_mpi_send = { "mpi-send", TRUE, TRUE, CALOR_N_MPI_MESSAGE_VALUES,
                                              message_values };
const CalorEventKind calor_event_mpi_receive = { "mpi-receive", TRUE, TRUE,
                                                 CALOR_N_MPI_MESSAGE_VALUES, message_values };
const CalorEventKind calor_event_mpi_collective = { "mpi-collective", TRUE, TRUE,
                                                    CALOR_N_MPI_COLLECTIVE_VALUES,
                                                    collective_values };
