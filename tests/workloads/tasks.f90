! Marks its tasks and frames with the module calor.
program tasks
  use calor
  implicit none
  character(len=20) :: padded = "solve"
  integer :: step

  call calor_pause()
  call calor_task_begin("paused")
  call burn(0.05)
  call calor_task_end()
  call calor_resume()
  do step = 1, 3
    call calor_frame_begin("time step")
    call calor_task_begin(padded)
    call burn(0.05)
    call calor_task_end()
    call calor_frame_end("time step")
  end do
  print '(a)', "truth steps 3"

contains

  subroutine burn(seconds)
    real, intent(in) :: seconds
    real :: start, now

    call cpu_time(start)
    now = start
    do while (now < start + seconds)
      call cpu_time(now)
    end do
  end subroutine

end program
