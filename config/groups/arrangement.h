// A shipped group is written with names that say what its events are. Its user gets it in the order of LIKWID's group,
// and with LIKWID's counter names, since programs and scripts pick values by those.
#pragma once

#include "config/groups/group_files.h"

namespace likwid_auto::config {

/// Puts the draft's `columns` and the metrics of its `metric_order` first, and renames the counters.
void arrange_like_likwid(GroupDraft& draft, Columns columns);

/// For a group that a user's group includes. It keeps its names, and loses the optional events and their metrics.
void drop_likwid_extras(GroupDraft& draft);

/// Gives a counter another name, in the formulas too.
void rename_counter(GroupDraft& draft, profile::Event& event, const std::string& name);

/// LIKWID's counters TMA0 to TMA7 are shares of all slots, where perf_event counts slots. This divides them in the
/// formulas. LIKWID's own report would not, so `for_likwid` leaves them uncounted instead.
void convert_top_down_counters(GroupDraft& draft, bool for_likwid);

}  // namespace likwid_auto::config
