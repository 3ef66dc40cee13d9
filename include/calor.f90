! calor.f90: tells the Calor profiler of a program's tasks and frames, and pauses it.
!
!   use calor
!   call calor_pause()                     Stops collecting, in all threads and processes,
!   call calor_resume()                    until this.
!   call calor_task_begin("solve")         A task of the calling thread. Tasks nest.
!   call calor_task_end()
!   call calor_frame_begin("time step")    A frame of the whole process, in a domain of this name.
!   call calor_frame_end("time step")
!
! They do nothing outside Calor. Compile this file with the program, as Fortran 2003 or later; there
! is nothing to link. Trailing blanks are no part of a name.
!
! SPDX-License-Identifier: MIT
!
! Copyright (c) the Calor contributors
!
! Permission is hereby granted, free of charge, to any person obtaining a copy of this software and
! associated documentation files (the "Software"), to deal in the Software without restriction,
! including without limitation the rights to use, copy, modify, merge, publish, distribute,
! sublicense, and/or sell copies of the Software, and to permit persons to whom the Software is
! furnished to do so, subject to the following conditions:
!
! The above copyright notice and this permission notice shall be included in all copies or
! substantial portions of the Software.
!
! THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR IMPLIED, INCLUDING BUT
! NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY, FITNESS FOR A PARTICULAR PURPOSE AND
! NONINFRINGEMENT. IN NO EVENT SHALL THE AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM,
! DAMAGES OR OTHER LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM,
! OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE SOFTWARE.
module calor
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: calor_pause, calor_resume, calor_task_begin, calor_task_end
  public :: calor_frame_begin, calor_frame_end

  ! The places in the agent's table, as in calor.h.
  integer, parameter :: pause_run = 1, resume_run = 2, begin_task = 3, end_task = 4
  integer, parameter :: begin_frame = 5, end_frame = 6, n_entries = 6

  ! Calor's agent stands before getenv(), and answers by writing behind the name.
  type, bind(c) :: request_type
    character(kind=c_char) :: name(16)
    type(c_ptr) :: answer
  end type

  type(request_type), target, volatile, save :: request = request_type( &
    transfer("calor.h=1" // repeat(c_null_char, 7), c_null_char, 16), c_null_ptr)
  logical, volatile, save :: has_asked = .false.

  interface
    function c_getenv(name) bind(c, name="getenv")
      import :: c_ptr
      type(c_ptr), value :: name
      type(c_ptr) :: c_getenv
    end function
  end interface

  abstract interface
    subroutine plain_entry() bind(c)
    end subroutine

    subroutine named_entry(name, length) bind(c)
      import :: c_char, c_size_t
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
    end subroutine
  end interface

contains

  ! All are recursive, so that threads share no local variable.

  recursive function find(place) result(address)
    integer, intent(in) :: place
    type(c_funptr) :: address
    type(c_funptr), pointer :: table(:)
    type(c_ptr) :: answer

    if (.not. has_asked) then
      answer = c_getenv(c_loc(request))
      has_asked = .true.
    end if
    answer = request%answer
    address = c_null_funptr
    if (c_associated(answer)) then
      call c_f_pointer(answer, table, [n_entries])
      address = table(place)
    end if
  end function

  recursive subroutine tell(place)
    integer, intent(in) :: place
    procedure(plain_entry), pointer :: routine
    type(c_funptr) :: address

    address = find(place)
    if (.not. c_associated(address)) return
    call c_f_procpointer(address, routine)
    call routine()
  end subroutine

  recursive subroutine tell_name(place, name)
    integer, intent(in) :: place
    character(*), intent(in) :: name
    procedure(named_entry), pointer :: routine
    type(c_funptr) :: address

    address = find(place)
    if (.not. c_associated(address)) return
    call c_f_procpointer(address, routine)
    call routine(name, int(len_trim(name), c_size_t))
  end subroutine

  recursive subroutine calor_pause()
    call tell(pause_run)
  end subroutine

  recursive subroutine calor_resume()
    call tell(resume_run)
  end subroutine

  recursive subroutine calor_task_begin(name)
    character(*), intent(in) :: name
    call tell_name(begin_task, name)
  end subroutine

  recursive subroutine calor_task_end()
    call tell(end_task)
  end subroutine

  recursive subroutine calor_frame_begin(domain)
    character(*), intent(in) :: domain
    call tell_name(begin_frame, domain)
  end subroutine

  recursive subroutine calor_frame_end(domain)
    character(*), intent(in) :: domain
    call tell_name(end_frame, domain)
  end subroutine

end module
