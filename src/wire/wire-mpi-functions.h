/* The MPI functions that are traced, as X(name, role, arguments, form).
 *
 * Each letter of `arguments` says what the argument in that place is:
 *
 *   b n v t w   what is sent: buffer, count, array of counts, type, array of types
 *   B N V T W   the same of what is received
 *   p g, P G    the destination and its tag; the source and its tag
 *   c C r       the communicator, where a new one is put, the root
 *   q k         where the request is, or the array of them; how many they are
 *   s S         where the status goes; the array of them
 *   f i o       where the flag goes, the index or the array of them, and how many they are
 *   m           where the matched message is
 *   -           of no interest, like all that follow the last letter */
#pragma once

/* clang-format off */

/* MPI 4 adds a twin whose counts have 64 bits. */
#define CALOR_MPI_TWINS(X, name, role, arguments, form) \
  X(name, role, arguments, form) X(name##_c, role, arguments, (form) | CALOR_MPI_LARGE)

#define CALOR_MPI_FORMS(X, name, nonblocking, role, arguments) \
  CALOR_MPI_TWINS(X, name, role, arguments, 0) \
  CALOR_MPI_TWINS(X, nonblocking, role, arguments "q", 0)

#define CALOR_MPI_SENDS(X, name, nonblocking) \
  CALOR_MPI_FORMS(X, name, nonblocking, TRANSFER, "-ntpgc") \
  CALOR_MPI_TWINS(X, name##_init, TRANSFER, "-ntpgcq", CALOR_MPI_PERSISTENT)

#define CALOR_MPI_COLLECTIVES(X, name, nonblocking, role, arguments) \
  CALOR_MPI_FORMS(X, name, nonblocking, role, arguments) \
  CALOR_MPI_TWINS(X, name##_init, role, arguments "-q", CALOR_MPI_PERSISTENT)

#define CALOR_MPI_PLAIN(X, name) X(name, TIMED, "", 0)
#define CALOR_MPI_PLAIN_TWINS(X, name) CALOR_MPI_TWINS(X, name, TIMED, "", 0)

#define CALOR_MPI_FILE_ACCESSES(X, verb) \
  CALOR_MPI_PLAIN_TWINS(X, File_##verb) \
  CALOR_MPI_PLAIN_TWINS(X, File_##verb##_all) \
  CALOR_MPI_PLAIN_TWINS(X, File_##verb##_at) \
  CALOR_MPI_PLAIN_TWINS(X, File_##verb##_at_all) \
  CALOR_MPI_PLAIN_TWINS(X, File_##verb##_shared) \
  CALOR_MPI_PLAIN_TWINS(X, File_##verb##_ordered) \
  CALOR_MPI_PLAIN_TWINS(X, File_##verb##_all_begin) \
  CALOR_MPI_PLAIN_TWINS(X, File_##verb##_at_all_begin) \
  CALOR_MPI_PLAIN_TWINS(X, File_##verb##_ordered_begin) \
  CALOR_MPI_PLAIN(X, File_##verb##_all_end) \
  CALOR_MPI_PLAIN(X, File_##verb##_at_all_end) \
  CALOR_MPI_PLAIN(X, File_##verb##_ordered_end) \
  CALOR_MPI_TWINS(X, File_i##verb, TIMED, "----q", 0) \
  CALOR_MPI_TWINS(X, File_i##verb##_all, TIMED, "----q", 0) \
  CALOR_MPI_TWINS(X, File_i##verb##_shared, TIMED, "----q", 0) \
  CALOR_MPI_TWINS(X, File_i##verb##_at, TIMED, "-----q", 0) \
  CALOR_MPI_TWINS(X, File_i##verb##_at_all, TIMED, "-----q", 0)

#define CALOR_MPI_FUNCTIONS(X) \
  X(Init, INIT, "", 0) \
  X(Init_thread, INIT, "", 0) \
  X(Finalize, FINALIZE, "", 0) \
  CALOR_MPI_PLAIN(X, Abort) \
  CALOR_MPI_PLAIN(X, Session_init) \
  CALOR_MPI_PLAIN(X, Session_finalize) \
  \
  CALOR_MPI_SENDS(X, Send, Isend) \
  CALOR_MPI_SENDS(X, Bsend, Ibsend) \
  CALOR_MPI_SENDS(X, Ssend, Issend) \
  CALOR_MPI_SENDS(X, Rsend, Irsend) \
  CALOR_MPI_TWINS(X, Recv, TRANSFER, "---PGcs", 0) \
  CALOR_MPI_TWINS(X, Irecv, TRANSFER, "---PGcq", 0) \
  CALOR_MPI_TWINS(X, Recv_init, TRANSFER, "---PGcq", CALOR_MPI_PERSISTENT) \
  CALOR_MPI_TWINS(X, Sendrecv, TRANSFER, "-ntpg---PGcs", 0) \
  CALOR_MPI_TWINS(X, Isendrecv, TRANSFER, "-ntpg-NTPGcq", 0) \
  CALOR_MPI_TWINS(X, Sendrecv_replace, TRANSFER, "-ntpgPGcs", 0) \
  CALOR_MPI_TWINS(X, Isendrecv_replace, TRANSFER, "-ntpgPGcq", 0) \
  X(Probe, PROBE, "PGcs", 0) \
  X(Mprobe, PROBE, "PGcms", 0) \
  X(Improbe, PROBE, "PGcfms", 0) \
  CALOR_MPI_PLAIN(X, Iprobe) \
  CALOR_MPI_TWINS(X, Mrecv, RECEIVE_MATCHED, "---ms", 0) \
  CALOR_MPI_TWINS(X, Imrecv, RECEIVE_MATCHED, "---mq", 0) \
  CALOR_MPI_PLAIN_TWINS(X, Buffer_detach) \
  CALOR_MPI_PLAIN(X, Pready) \
  CALOR_MPI_PLAIN(X, Pready_list) \
  CALOR_MPI_PLAIN(X, Pready_range) \
  CALOR_MPI_PLAIN(X, Parrived) \
  \
  X(Start, START, "q", 0) \
  X(Startall, START, "kq", 0) \
  X(Wait, COMPLETE, "qs", 0) \
  X(Waitall, COMPLETE, "kqS", 0) \
  X(Waitany, COMPLETE, "kqis", 0) \
  X(Waitsome, COMPLETE, "kqoiS", 0) \
  X(Test, COMPLETE, "qfs", 0) \
  X(Testall, COMPLETE, "kqfS", 0) \
  X(Testany, COMPLETE, "kqifs", 0) \
  X(Testsome, COMPLETE, "kqoiS", 0) \
  X(Request_free, FREE_REQUEST, "q", 0) \
  CALOR_MPI_PLAIN(X, Request_get_status) \
  CALOR_MPI_PLAIN(X, Cancel) \
  \
  X(Barrier, BARRIER, "c", 0) \
  X(Ibarrier, BARRIER, "cq", 0) \
  X(Barrier_init, BARRIER, "c-q", CALOR_MPI_PERSISTENT) \
  CALOR_MPI_COLLECTIVES(X, Bcast, Ibcast, BROADCAST, "-ntrc") \
  CALOR_MPI_COLLECTIVES(X, Reduce, Ireduce, REDUCE, "--nt-rc") \
  CALOR_MPI_COLLECTIVES(X, Allreduce, Iallreduce, REDUCE_ALL, "--nt-c") \
  CALOR_MPI_COLLECTIVES(X, Scan, Iscan, SCAN, "--nt-c") \
  CALOR_MPI_COLLECTIVES(X, Exscan, Iexscan, SCAN, "--nt-c") \
  CALOR_MPI_COLLECTIVES(X, Reduce_scatter, Ireduce_scatter, REDUCE_SCATTER, "--vt-c") \
  CALOR_MPI_COLLECTIVES(X, Reduce_scatter_block, Ireduce_scatter_block, REDUCE_SCATTER, "--nt-c") \
  CALOR_MPI_COLLECTIVES(X, Gather, Igather, GATHER, "bnt-NTrc") \
  CALOR_MPI_COLLECTIVES(X, Gatherv, Igatherv, GATHER, "bnt-V-Trc") \
  CALOR_MPI_COLLECTIVES(X, Scatter, Iscatter, SCATTER, "-ntBNTrc") \
  CALOR_MPI_COLLECTIVES(X, Scatterv, Iscatterv, SCATTER, "-v-tBNTrc") \
  CALOR_MPI_COLLECTIVES(X, Allgather, Iallgather, GATHER_ALL, "bnt-NTc") \
  CALOR_MPI_COLLECTIVES(X, Allgatherv, Iallgatherv, GATHER_ALL, "bnt-V-Tc") \
  CALOR_MPI_COLLECTIVES(X, Alltoall, Ialltoall, EXCHANGE, "bnt-NTc") \
  CALOR_MPI_COLLECTIVES(X, Alltoallv, Ialltoallv, EXCHANGE, "bv-t-V-Tc") \
  CALOR_MPI_COLLECTIVES(X, Alltoallw, Ialltoallw, EXCHANGE, "bv-w-V-Wc") \
  CALOR_MPI_COLLECTIVES(X, Neighbor_allgather, Ineighbor_allgather, GATHER_NEAR, "-nt-NTc") \
  CALOR_MPI_COLLECTIVES(X, Neighbor_allgatherv, Ineighbor_allgatherv, GATHER_NEAR, "-nt-V-Tc") \
  CALOR_MPI_COLLECTIVES(X, Neighbor_alltoall, Ineighbor_alltoall, EXCHANGE_NEAR, "-nt-NTc") \
  CALOR_MPI_COLLECTIVES(X, Neighbor_alltoallv, Ineighbor_alltoallv, EXCHANGE_NEAR, "-v-t-V-Tc") \
  CALOR_MPI_COLLECTIVES(X, Neighbor_alltoallw, Ineighbor_alltoallw, EXCHANGE_NEAR, "-v-w-V-Wc") \
  \
  X(Comm_dup, DERIVE, "cC", 0) \
  X(Comm_dup_with_info, DERIVE, "c-C", 0) \
  X(Comm_idup, DERIVE, "cCq", 0) \
  X(Comm_idup_with_info, DERIVE, "c-Cq", 0) \
  X(Comm_create, DERIVE, "c-C", 0) \
  X(Comm_split, DERIVE, "c--C", 0) \
  X(Comm_split_type, DERIVE, "c---C", 0) \
  X(Cart_create, DERIVE, "c----C", 0) \
  X(Cart_sub, DERIVE, "c-C", 0) \
  X(Graph_create, DERIVE, "c----C", 0) \
  X(Dist_graph_create, DERIVE, "c-------C", 0) \
  X(Dist_graph_create_adjacent, DERIVE, "c--------C", 0) \
  X(Intercomm_merge, DERIVE, "c-C", 0) \
  X(Intercomm_create, FOUND, "-----C", 0) \
  X(Intercomm_create_from_groups, FOUND, "-------C", 0) \
  X(Comm_create_group, FOUND, "---C", 0) \
  X(Comm_create_from_group, FOUND, "----C", 0) \
  X(Comm_accept, FOUND, "----C", 0) \
  X(Comm_connect, FOUND, "----C", 0) \
  X(Comm_join, FOUND, "-C", 0) \
  X(Comm_spawn, FOUND, "------C", 0) \
  X(Comm_spawn_multiple, FOUND, "-------C", 0) \
  X(Comm_free, FREE_COMMUNICATOR, "C", 0) \
  X(Comm_disconnect, FREE_COMMUNICATOR, "C", 0) \
  \
  CALOR_MPI_PLAIN_TWINS(X, Win_create) CALOR_MPI_PLAIN(X, Win_create_dynamic) \
  CALOR_MPI_PLAIN_TWINS(X, Win_allocate) CALOR_MPI_PLAIN_TWINS(X, Win_allocate_shared) \
  CALOR_MPI_PLAIN(X, Win_free) CALOR_MPI_PLAIN(X, Win_fence) CALOR_MPI_PLAIN(X, Win_sync) \
  CALOR_MPI_PLAIN(X, Win_start) CALOR_MPI_PLAIN(X, Win_complete) \
  CALOR_MPI_PLAIN(X, Win_post) CALOR_MPI_PLAIN(X, Win_wait) CALOR_MPI_PLAIN(X, Win_test) \
  CALOR_MPI_PLAIN(X, Win_lock) CALOR_MPI_PLAIN(X, Win_lock_all) \
  CALOR_MPI_PLAIN(X, Win_unlock) CALOR_MPI_PLAIN(X, Win_unlock_all) \
  CALOR_MPI_PLAIN(X, Win_flush) CALOR_MPI_PLAIN(X, Win_flush_all) \
  CALOR_MPI_PLAIN(X, Win_flush_local) CALOR_MPI_PLAIN(X, Win_flush_local_all) \
  CALOR_MPI_PLAIN_TWINS(X, Put) CALOR_MPI_TWINS(X, Rput, TIMED, "--------q", 0) \
  CALOR_MPI_PLAIN_TWINS(X, Get) CALOR_MPI_TWINS(X, Rget, TIMED, "--------q", 0) \
  CALOR_MPI_PLAIN_TWINS(X, Accumulate) CALOR_MPI_TWINS(X, Raccumulate, TIMED, "---------q", 0) \
  CALOR_MPI_PLAIN_TWINS(X, Get_accumulate) \
  CALOR_MPI_TWINS(X, Rget_accumulate, TIMED, "------------q", 0) \
  CALOR_MPI_PLAIN(X, Fetch_and_op) CALOR_MPI_PLAIN(X, Compare_and_swap) \
  \
  CALOR_MPI_PLAIN(X, File_open) CALOR_MPI_PLAIN(X, File_close) CALOR_MPI_PLAIN(X, File_delete) \
  CALOR_MPI_PLAIN(X, File_sync) CALOR_MPI_PLAIN(X, File_preallocate) \
  CALOR_MPI_PLAIN(X, File_get_size) CALOR_MPI_PLAIN(X, File_set_size) \
  CALOR_MPI_PLAIN(X, File_set_view) CALOR_MPI_PLAIN(X, File_set_info) \
  CALOR_MPI_PLAIN(X, File_set_atomicity) CALOR_MPI_PLAIN(X, File_seek_shared) \
  CALOR_MPI_FILE_ACCESSES(X, read) CALOR_MPI_FILE_ACCESSES(X, write)

/* clang-format on */

typedef enum {
  CALOR_MPI_LARGE = 1 << 0,
  CALOR_MPI_PERSISTENT = 1 << 1,
} CalorMpiForm;

typedef enum {
#define CALOR_MPI_ENUMERATOR(name, role, arguments, form) CALOR_MPI_FUNCTION_##name,
  CALOR_MPI_FUNCTIONS(CALOR_MPI_ENUMERATOR)
#undef CALOR_MPI_ENUMERATOR
  CALOR_N_MPI_FUNCTIONS,
} CalorMpiFunction;
