! LIKWID's marker interface for Fortran. The subroutines are in liblikwid_auto.so; the module has no code to link.
! Trailing blanks of a tag are dropped.
module likwid
    implicit none

    interface
        subroutine likwid_markerInit()
        end subroutine

        subroutine likwid_markerThreadInit()
        end subroutine

        subroutine likwid_markerNextGroup()
        end subroutine

        subroutine likwid_markerClose()
        end subroutine

        subroutine likwid_markerRegisterRegion(tag)
            character(len=*), intent(in) :: tag
        end subroutine

        subroutine likwid_markerStartRegion(tag)
            character(len=*), intent(in) :: tag
        end subroutine

        subroutine likwid_markerStopRegion(tag)
            character(len=*), intent(in) :: tag
        end subroutine

        subroutine likwid_markerResetRegion(tag)
            character(len=*), intent(in) :: tag
        end subroutine

        ! The calling thread's totals. nr_events is the size of events on entry, and the number stored on return.
        subroutine likwid_markerGetRegion(tag, nr_events, events, time, count)
            character(len=*), intent(in) :: tag
            integer, intent(inout) :: nr_events
            double precision, intent(inout) :: events(*)
            double precision, intent(out) :: time
            integer, intent(out) :: count
        end subroutine

        subroutine likwid_markerWriteFile(path)
            character(len=*), intent(in) :: path
        end subroutine

        subroutine likwid_NvMarkerInit()
        end subroutine

        subroutine likwid_NvMarkerNextGroup()
        end subroutine

        subroutine likwid_NvMarkerClose()
        end subroutine

        subroutine likwid_NvMarkerRegisterRegion(tag)
            character(len=*), intent(in) :: tag
        end subroutine

        subroutine likwid_NvMarkerStartRegion(tag)
            character(len=*), intent(in) :: tag
        end subroutine

        subroutine likwid_NvMarkerStopRegion(tag)
            character(len=*), intent(in) :: tag
        end subroutine

        subroutine likwid_NvMarkerResetRegion(tag)
            character(len=*), intent(in) :: tag
        end subroutine

        subroutine likwid_NvMarkerWriteFile(path)
            character(len=*), intent(in) :: path
        end subroutine
    end interface
end module likwid
