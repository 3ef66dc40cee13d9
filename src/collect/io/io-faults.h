/* Charges each major fault to the mapped file and the stack that took it. */
#pragma once

#include "fault-rings.h"
#include "io-accounts.h"

typedef struct CalorIoFaults CalorIoFaults;

/* It borrows all three. */
CalorIoFaults *calor_io_faults_new(CalorRecorder *recorder, CalorFaultRings *rings,
                                   CalorIoAccounts *accounts);
void calor_io_faults_free(CalorIoFaults *faults);

/* Each of these stores the faults up to its moment, while their processes are still known. */
void calor_io_faults_start_process(CalorIoFaults *faults, CalorProcess *process);
void calor_io_faults_drain(CalorIoFaults *faults, guint64 until_ns);
void calor_io_faults_end_process(CalorIoFaults *faults, CalorProcess *process, guint64 time_ns);
