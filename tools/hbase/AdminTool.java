import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.RegionMetrics;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.CompactionState;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.util.Bytes;

/** Does to a table what an operator, or HBase itself, may do while a client is at work. */
public final class AdminTool {
  private static final String USAGE =
      """
      usage: admin COMMAND...
      Runs the commands in order, each to its end. A KEY may hold \\xNN escapes, in upper case.
        split TABLE KEY   split the region that holds KEY, at KEY
        move TABLE KEY    close the region that holds KEY and open it again
        flush TABLE
        compact TABLE     flush, then major-compact
        disable TABLE
        enable TABLE
        regions TABLE     print the first key of each region, one a line""";
  private static final long PATIENCE_NANOS = 60_000_000_000L;

  private final Connection connection;
  private final Admin admin;

  private AdminTool(Connection connection, Admin admin) {
    this.connection = connection;
    this.admin = admin;
  }

  public static void main(String[] arguments) throws Exception {
    Deque<String> words = new ArrayDeque<>(List.of(arguments));
    try (Connection connection = ConnectionFactory.createConnection();
        Admin admin = connection.getAdmin()) {
      do {
        new AdminTool(connection, admin).runCommand(words);
      } while (!words.isEmpty());
    }
  }

  private void runCommand(Deque<String> words) throws Exception {
    String command = take(words);
    TableName table = TableName.valueOf(take(words));
    switch (command) {
      case "split" -> split(table, Bytes.toBytesBinary(take(words)));
      case "move" -> reopen(table, Bytes.toBytesBinary(take(words)));
      case "flush" -> admin.flush(table);
      case "compact" -> compact(table);
      case "disable" -> admin.disableTable(table);
      case "enable" -> admin.enableTable(table);
      case "regions" -> printRegions(table);
      default -> throw new IllegalArgumentException("no command " + command + "\n" + USAGE);
    }
  }

  private static String take(Deque<String> words) {
    if (words.isEmpty()) {
      throw new IllegalArgumentException("too few arguments\n" + USAGE);
    }
    return words.pop();
  }

  private RegionInfo regionOf(TableName table, byte[] key) throws IOException {
    try (RegionLocator locator = connection.getRegionLocator(table)) {
      return locator.getRegionLocation(key, true).getRegion();
    }
  }

  private void split(TableName table, byte[] key) throws Exception {
    await(
        "the split",
        () -> {
          RegionInfo region = regionOf(table, key);
          if (Bytes.equals(region.getStartKey(), key)) {
            return true;
          }
          try {
            admin.splitRegionAsync(region.getRegionName(), key).get();
          } catch (ExecutionException | IOException refused) {
            // A region that came from a split cannot split until it has rewritten its files.
            System.err.println("compacting before another try: " + refused.toString().split("\n")[0]);
            compact(table);
          }
          return false;
        });
  }

  /** The master skips a move to the same server, so this takes the move's two steps itself. */
  private void reopen(TableName table, byte[] key) throws Exception {
    RegionInfo region = regionOf(table, key);
    admin.unassign(region.getRegionName());
    admin.assign(region.getRegionName());
  }

  private void compact(TableName table) throws Exception {
    admin.flush(table);
    long requested = System.currentTimeMillis();
    admin.majorCompact(table);
    await(
        "the compaction",
        () ->
            admin.getCompactionState(table) == CompactionState.NONE
                && compactedSince(table, requested));
  }

  private boolean compactedSince(TableName table, long millis) throws IOException {
    for (ServerName server : admin.getRegionServers()) {
      for (RegionMetrics region : admin.getRegionMetrics(server, table)) {
        if (region.getStoreFileCount() > 0 && region.getLastMajorCompactionTimestamp() < millis) {
          return false;
        }
      }
    }
    return true;
  }

  private void printRegions(TableName table) throws IOException {
    try (RegionLocator locator = connection.getRegionLocator(table)) {
      for (HRegionLocation location : locator.getAllRegionLocations()) {
        System.out.println(Bytes.toStringBinary(location.getRegion().getStartKey()));
      }
    }
  }

  private static void await(String what, Callable<Boolean> done) throws Exception {
    long start = System.nanoTime();
    while (!done.call()) {
      if (System.nanoTime() - start > PATIENCE_NANOS) {
        throw new IOException(what + " did not finish within a minute");
      }
      Thread.sleep(100);
    }
  }
}
