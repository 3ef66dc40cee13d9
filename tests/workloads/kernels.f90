! A loop that vectorizes, one that cannot, and an array statement in a master block.
program kernels
  implicit none
  real(8) :: x(1024), y(1024), value
  real(8), save :: large(500000) = 0
  real :: now
  integer :: round
  x = 1
  y = 1
  value = 1
  now = 0
  do while (now < 0.5)
    do round = 1, 1000
      call axpy(x, y, 1024 - command_argument_count())
      if (mod(round, 8) == 0) call recur(x, value, 1024)
    end do
    !$omp parallel num_threads(1)
    !$omp master
    large = large * 0.5d0 + 1 ! kernels
    !$omp end master
    !$omp end parallel
    call cpu_time(now)
  end do
  print *, y(7), value, large(7)
end program

subroutine axpy(x, y, n)
  implicit none
  integer :: n, i
  real(8) :: x(n), y(n)
  do i = 1, n ! axpy
    y(i) = y(i) + 1d-9 * x(i)
  end do
end subroutine

subroutine recur(x, value, n)
  implicit none
  integer :: n, i
  real(8) :: x(n), value
  !$omp parallel do num_threads(1) firstprivate(value) lastprivate(value)
  do i = 1, n ! recur
    value = value * 0.5d0 + x(i)
  end do
end subroutine
