package dev.lopper.benchmark.cost;

import static java.util.stream.Collectors.joining;

import dev.lopper.benchmark.rig.Dataset;
import dev.lopper.benchmark.rig.LopperTable;
import dev.lopper.testing.Api;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Pushes each batch to Lopper, flushes it, and adds up all the jobs in its history. */
record LopperMerge(Api api, Activity table) {
  /** An insert-only try, the MERGE, that of the keys found, the fallback, and all look-ups. */
  private static final int MAX_SCANS_A_FLUSH = 5;

  /** Look-up windows more than double what has been read, so these would cover terabytes. */
  private static final int MAX_JOBS_A_FLUSH = 25;

  Bill apply(Workload workload) {
    Dataset dataset = table.dataset();
    long leastBill = 2 * Dataset.MINIMUM_BILL;
    long scan = dataset.bytes(table.name()) + leastBill;
    String settings =
        """
        'primaryKey': ['uuid'], 'maximumBytesBilled': %d,
        'mergePredicate': {'enabled': true, 'column': 'created_at', 'stable': %s}"""
            .formatted(scan, workload.stable());
    Bill bill = Bill.NOTHING;
    dataset.budget().require(scan);
    try (LopperTable lopper = new LopperTable(api, dataset, table.name(), settings)) {
      // It is paid once for a table, and so is no part of a workload's bill.
      dataset.budget().spend(lopper.awaitDuplicateCheck());
      for (List<Edit> batch : workload.batches()) {
        dataset.budget().require(MAX_SCANS_A_FLUSH * scan + MAX_JOBS_A_FLUSH * leastBill);
        long billedBefore = bill.billed();
        try {
          lopper.push(batch.stream().map(Edit::change).collect(joining("\n")));
          lopper.ask("flush");
          lopper.awaitPending(0);
        } finally {
          bill = history(lopper);
          dataset.budget().spend(bill.billed() - billedBefore);
        }
      }
    }
    return bill;
  }

  private static Bill history(LopperTable lopper) {
    JsonNode page = lopper.get("/merges?limit=100");
    if (page.hasNonNull("next")) {
      throw new IllegalStateException("There were far more flushes than batches.");
    }
    return page.get("items")
        .valueStream()
        .flatMap(merge -> merge.get("jobs").valueStream())
        .map(job -> new Bill(job.get("bytesProcessed").asLong(), job.get("bytesBilled").asLong()))
        .reduce(Bill.NOTHING, Bill::plus);
  }
}
