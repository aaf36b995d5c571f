/* Intervals for shares, such as recall. A resample cannot hold an error that the rows lack, so the bootstrap
 * is too narrow where the errors are few. Here it is widened to Wilson's interval, wherever that reaches
 * further. */
#pragma once

#include "base/flag.h"
#include "train/bootstrap.h"

/* `counted` marks the rows of which it is a share. */
lt_estimate lt_widen_share(lt_estimate share, const bool *counted, const lt_resampling *resampling);
/* For the LT_N_CLASS_METRICS of one class. Each array has an entry for each row; a row whose `truth` is
 * unknown does not count. */
void lt_widen_class(lt_estimate *measures, const lt_flag *truth, const bool *chosen,
                    const lt_resampling *resampling);

/* Owned: for each column of `cells` [n_rows, n_shares], the share of LT_YES among its known cells. */
lt_estimate *lt_estimate_shares(const lt_flag *cells, size_t n_shares, const lt_resampling *resampling);
