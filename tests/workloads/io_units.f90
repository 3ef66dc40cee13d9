! Writes and reads a file through a Fortran unit.
program units
  implicit none
  integer :: unit, i, number

  open (newunit=unit, file='streamed', status='replace')
  do i = 1, 20000
    write (unit, '(I9)') i
  end do
  close (unit)
  open (newunit=unit, file='streamed', status='old')
  do i = 1, 20000
    read (unit, '(I9)') number
  end do
  close (unit)
  print '(A,I0)', 'truth bytes ', 10*number
end program
