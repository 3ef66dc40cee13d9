! An unbalanced loop and a contended lock, on two threads.
module scenes
  use iso_c_binding
  use omp_lib
  implicit none
  integer(omp_lock_kind) :: ledger
  interface
    subroutine usleep(microseconds) bind(c)
      import c_int
      integer(c_int), value :: microseconds
    end subroutine
  end interface
contains
  subroutine lopsided()
    double precision :: start, busy(2), began
    integer :: i
    start = omp_get_wtime()
    !$omp parallel do num_threads(2) private(began)
    do i = 1, 2
      began = omp_get_wtime()
      call usleep(merge(10000, 110000, i == 1))
      busy(i) = omp_get_wtime() - began
    end do
    print '(a, 1x, g0)', 'truth lost', omp_get_wtime() - start - sum(busy) / 2
  end subroutine

  subroutine locked()
    double precision :: start, waited
    waited = 0
    call omp_init_lock(ledger)
    !$omp parallel num_threads(2) private(start) reduction(+:waited)
    start = omp_get_wtime()
    call omp_set_lock(ledger)
    waited = omp_get_wtime() - start
    call usleep(100000)
    call omp_unset_lock(ledger)
    !$omp end parallel
    print '(a, 1x, g0)', 'truth waited', waited
  end subroutine
end module

program main
  use scenes
  call lopsided()
  call lopsided()
  call locked()
end program
