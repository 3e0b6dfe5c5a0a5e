package dev.lopper.source;

import dev.lopper.table.SourceRef;
import dev.lopper.table.SourceShape;
import dev.lopper.table.TableRequest;
import java.util.List;

/** What Lopper needs of one type of source. Any method may throw a {@link SourceException}. */
public interface SourceConnector {
  SourceType type();

  /** Checks all that capture needs, and changes nothing. */
  List<Finding> preflight(Source source);

  List<Offer> offers(Source source);

  /** The reference has a table or a topic, whichever suits the type. */
  SourceShape describe(Source source, SourceRef reference, TableRequest request);

  /**
   * Captures until {@link SourceRun#pause} answers false, on a thread of its own, and leaves
   * nothing running. Tables come and go meanwhile, and there may be none. If it throws, the failure
   * is shown, and it is called again after a while; if it returns early, at once.
   */
  void capture(SourceRun run);

  /** Removes what Lopper made at the other end. No table uses the source any more. */
  void cleanUp(Source source);
}
