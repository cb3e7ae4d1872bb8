! Solves a heat equation and reports on it, using the parts of Fortran that need a compiler's help:
! array sections and descriptors, polymorphism, strings, complex numbers and formatted output.
module plates
  implicit none

  type, abstract :: source
  contains
    procedure(strength_at), deferred :: strength
  end type

  abstract interface
    pure real(8) function strength_at(self, row, column)
      import :: source
      class(source), intent(in) :: self
      integer, intent(in) :: row, column
    end function
  end interface

  type, extends(source) :: spot
    integer :: centre(2) = [6, 9]
    character(:), allocatable :: name
  contains
    procedure :: strength => spot_strength
  end type

contains
  pure real(8) function spot_strength(self, row, column)
    class(spot), intent(in) :: self
    integer, intent(in) :: row, column
    spot_strength = exp(-0.25d0 * sum(([row, column] - self%centre)**2))
  end function

  subroutine relax(plate, heater, change)
    real(8), intent(inout) :: plate(0:, 0:)
    class(source), intent(in) :: heater
    real(8), intent(out), optional :: change
    real(8) :: next(ubound(plate, 1) - 1, ubound(plate, 2) - 1)
    integer :: m, n, i, j
    m = size(next, 1)
    n = size(next, 2)
    next = (plate(:m-1, 1:n) + plate(2:, 1:n) + plate(1:m, :n-1) + plate(1:m, 2:)) / 4
    do concurrent (i = 1:m, j = 1:n)
      next(i, j) = next(i, j) + heater%strength(i, j)
    end do
    if (present(change)) change = maxval(abs(next - plate(1:m, 1:n)))
    plate(1:m, 1:n) = next
  end subroutine

  recursive function spectrum(samples) result(bins)
    complex(8), intent(in) :: samples(:)
    complex(8) :: bins(size(samples)), even(size(samples) / 2), odd(size(samples) / 2)
    integer :: k
    bins = samples
    if (size(samples) == 1) return
    even = spectrum(samples(1::2))
    odd = spectrum(samples(2::2))
    odd = odd * [(exp(cmplx(0, -acos(-1d0) * k / size(odd), 8)), k = 0, size(odd) - 1)]
    bins = [even + odd, even - odd]
  end function
end module

program heat
  use plates
  implicit none
  class(source), allocatable :: heater
  real(8), allocatable, target :: plate(:, :)
  real(8), pointer :: row(:)
  real(8) :: change
  character(40) :: line
  integer :: steps, counts(2, 2)
  common /tally/ counts

  heater = spot(name='candle')
  allocate (plate(0:13, 0:17), source=0d0)
  do steps = 1, 10000
    call relax(plate, heater, change)
    if (change < 1d-9) exit
  end do

  select type (heater)
  type is (spot)
    write (line, '(a, " settles after ", i0, " steps")') heater%name, steps
  end select
  print '(a, 1x, i0)', trim(line), index(line, 'after')
  print '(2i4, f12.6)', maxloc(plate), sum(plate, mask=plate > 1)
  row => plate(6, 1:16)
  print '(4f12.6)', abs(spectrum(cmplx(row, kind=8)))
  counts = reshape([count(row > 2), popcnt(steps), ishft(steps, -2), modulo(-steps, 7)], [2, 2])
  print *, matmul(counts, transpose(counts)), nint(row(3)**3), real(row(4), 10)**2 > 1
end program
