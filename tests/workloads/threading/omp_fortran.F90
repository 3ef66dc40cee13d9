! The reduction clause is missing. See twins.h.
program twins
  use omp_lib
  implicit none
  integer :: i, hits
  real(8) :: total, cells(64)
  integer(omp_lock_kind) :: lock

  total = 0
  hits = 0
  call omp_init_lock(lock)
  !$omp parallel
  !$omp workshare
  cells = 2
  !$omp end workshare
#if RACY
  !$omp do
#else
  !$omp do reduction(+:total)
#endif
  do i = 1, 64
    total = total + cells(65 - i) ! race
  end do
  call omp_set_lock(lock)
  hits = hits + 1
  call omp_unset_lock(lock)
  print *, omp_get_thread_num()
  !$omp end parallel
  call omp_destroy_lock(lock)
  print *, total, hits
end program
