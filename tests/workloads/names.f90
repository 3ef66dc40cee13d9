! One of each kind of Fortran procedure.
module grid
  real, volatile :: sink
contains
  subroutine relax(n)
    integer :: n, i
    !$omp parallel do
    do i = 1, n
      sink = sink + i
    end do
  end subroutine
end module

subroutine external_step(n)
  use grid
  integer :: n
  sink = n * 2.0
end subroutine

program solver
  use grid
  integer :: i
  call relax(command_argument_count())
  call external_step(command_argument_count())
  call contained_step()
  !$omp parallel do
  do i = 1, 100
    sink = sink * i
  end do
contains
  subroutine contained_step()
    sink = sink + 3
  end subroutine
end program
