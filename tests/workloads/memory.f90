! ALLOCATE and DEALLOCATE, with the truth of memory.c.
module arrays
  implicit none
  real(8), allocatable :: kept(:), scratch(:, :)
contains
  subroutine fill()
    allocate(kept(1000), scratch(100, 200))
    scratch = 1
    kept = sum(scratch)
    deallocate(scratch)
  end subroutine
end module

program memory
  use arrays
  implicit none
  call fill()
  print '(a, i0)', 'truth arrays::fill.bytes ', 168000, 'truth arrays::fill.count ', 2, &
    'truth arrays::fill.kept ', 8 * size(kept)
end program
