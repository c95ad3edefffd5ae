! Solves a sparse system from Fortran, through the C interface.

module clsolve
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int), parameter :: clsolve_double = 2, clsolve_int32 = 11
  integer(c_int), parameter :: clsolve_column_major = 102, clsolve_symmetric_triangle = 22

  interface
    integer(c_int) function clsolve_context_create(options, context) bind(c)
      import
      type(c_ptr), value :: options
      type(c_ptr), intent(out) :: context
    end function

    integer(c_int) function clsolve_matrix_compressed(type, layout, given, rows, cols, entries, &
        index_type, base, offsets, indices, values, matrix) bind(c)
      import
      integer(c_int), value :: type, layout, given, index_type, base
      integer(c_int64_t), value :: rows, cols, entries
      integer(c_int32_t), intent(in) :: offsets(*), indices(*)
      real(c_double), intent(in) :: values(*)
      type(c_ptr), intent(out) :: matrix
    end function

    integer(c_int) function clsolve_solver_create(context, matrix, options, solver) bind(c)
      import
      type(c_ptr), value :: context, matrix, options
      type(c_ptr), intent(out) :: solver
    end function

    integer(c_int) function clsolve_solver_solve(solver, options, rows, cols, b, x) bind(c)
      import
      type(c_ptr), value :: solver, options
      integer(c_int64_t), value :: rows, cols
      real(c_double), intent(in) :: b(*)
      real(c_double), intent(inout) :: x(*)
    end function

    subroutine clsolve_solver_destroy(solver) bind(c)
      import
      type(c_ptr), value :: solver
    end subroutine

    subroutine clsolve_matrix_destroy(matrix) bind(c)
      import
      type(c_ptr), value :: matrix
    end subroutine

    subroutine clsolve_context_destroy(context) bind(c)
      import
      type(c_ptr), value :: context
    end subroutine

    type(c_ptr) function clsolve_message() bind(c)
      import
    end function

    integer(c_int) function puts(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status == 0) return
    if (puts(clsolve_message()) < 0) error stop 2
    error stop 1
  end subroutine

end module

program solve
  use clsolve
  implicit none

  ! The lower triangle, by columns, counted from 1.
  integer(c_int32_t) :: offsets(4) = [1, 3, 5, 6], rows(5) = [1, 2, 2, 3, 3]
  real(c_double) :: values(5) = [4, -1, 4, -1, 4], b(3) = [2, 4, 10], x(3) = 0
  integer(c_int64_t), parameter :: n = 3, entries = 5, columns = 1
  type(c_ptr) :: context, a, solver

  call check(clsolve_context_create(c_null_ptr, context))
  call check(clsolve_matrix_compressed(clsolve_double, clsolve_column_major, &
      clsolve_symmetric_triangle, n, n, entries, clsolve_int32, 1, offsets, rows, values, a))
  call check(clsolve_solver_create(context, a, c_null_ptr, solver))
  call check(clsolve_solver_solve(solver, c_null_ptr, n, columns, b, x))
  print '(a, 3f9.6)', 'x =', x

  call clsolve_solver_destroy(solver)
  call clsolve_matrix_destroy(a)
  call clsolve_context_destroy(context)
end program
