package dev.lopper.testing;

import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.ClassOrdererContext;

/** Starts the long test classes early, so that none is left to run alone at the end. */
public final class LongestFirst implements ClassOrderer {
  /**
   * The first makes the {@link UnpackedJar}, and the next few have no need to wait for it. Outages,
   * replicas and the demo mostly wait, so they start far apart, among classes that mostly work.
   */
  private static final List<String> LONG =
      List.of(
          "OutagesIT",
          "GuaranteeIT",
          "PackagedJarIT",
          "ServerJarIT",
          "KafkaIT",
          "TablePageIT",
          "StartupIT",
          "StreamingIT",
          "PlacementIT",
          "ReplicasIT",
          "RealTablesIT",
          "WorkerIT",
          "OperationPagesIT",
          "DeployedAccessIT",
          "SetupIT",
          "CostBoundsIT",
          "ComparisonIT",
          "DemoIT",
          "QuarantineIT",
          "BackfillIT",
          "EveryRouteIT",
          "RealRunIT",
          "StoredStateIT",
          "AccessPagesIT",
          "CostIT",
          "LimitsIT");

  @Override
  public void orderClasses(ClassOrdererContext context) {
    context.getClassDescriptors().sort(Comparator.comparingInt(c -> place(c.getTestClass())));
  }

  private static int place(Class<?> test) {
    int place = LONG.indexOf(test.getSimpleName());
    return place < 0 ? LONG.size() : place;
  }
}
