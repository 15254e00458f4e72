import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.Pair;

/**
 * A program that knows nothing of hbdao.
 *
 * <pre>
 * compare TABLE CSV            fail unless the table holds exactly the CSV's text;
 *                              print the number of rows in each region
 * put TABLE ROW NAME=VALUE...  write one row
 * </pre>
 */
public final class FlightsInJava {
  private static final String FAMILY = "baseinfo";

  public static void main(String[] arguments) throws IOException {
    try (Connection connection = ConnectionFactory.createConnection()) {
      TableName table = TableName.valueOf(arguments[1]);
      switch (arguments[0]) {
        case "compare" -> compare(connection, table, Path.of(arguments[2]));
        case "put" -> put(connection, table, List.of(arguments).subList(2, arguments.length));
        default -> throw new IllegalArgumentException("no command " + arguments[0]);
      }
    }
  }

  private static void put(Connection connection, TableName table, List<String> words)
      throws IOException {
    Put put = new Put(Bytes.toBytes(words.get(0)));
    for (String cell : words.subList(1, words.size())) {
      String[] parts = cell.split("=", 2);
      put.addColumn(Bytes.toBytes(FAMILY), Bytes.toBytes(parts[0]), Bytes.toBytes(parts[1]));
    }
    connection.getTable(table).put(put);
  }

  private static void compare(Connection connection, TableName table, Path csv) throws IOException {
    List<String> lines = Files.readAllLines(csv);
    String[] names = lines.get(0).toUpperCase(Locale.ROOT).split(",");
    TreeMap<String, String> unseen = byKey(lines.subList(1, lines.size()));

    Pair<byte[][], byte[][]> bounds = connection.getRegionLocator(table).getStartEndKeys();
    for (int region = 0; region < bounds.getFirst().length; region++) {
      Scan scan =
          new Scan().withStartRow(bounds.getFirst()[region]).withStopRow(bounds.getSecond()[region]);
      int rows = 0;
      for (Result row : connection.getTable(table).getScanner(scan)) {
        Map.Entry<String, String> flight = unseen.pollFirstEntry();
        expectEqual(flight == null ? null : flight.getKey(), Bytes.toString(row.getRow()));
        expectEqual(cellsOf(names, flight.getValue()), cellsOf(row));
        rows++;
      }
      System.out.println(rows);
    }
    expectEqual(0, unseen.size());
  }

  private static TreeMap<String, String> byKey(List<String> lines) {
    TreeMap<String, String> flights = new TreeMap<>();
    Map<Long, Long> flightsByDate = new HashMap<>();
    for (String line : lines) {
      String[] fields = line.split(",", 4);
      long date = 0;
      for (int i = 0; i < 3; i++) {
        date = date * 100 + Long.parseLong(fields[i]);
      }
      flights.put("F" + (date * 1_000_000 + flightsByDate.merge(date, 1L, Long::sum)), line);
    }
    return flights;
  }

  private static Map<String, String> cellsOf(String[] names, String line) {
    Map<String, String> cells = new HashMap<>();
    String[] fields = line.split(",");
    for (int i = 0; i < names.length; i++) {
      if (!fields[i].equals("NA")) {
        cells.put(FAMILY + ":" + names[i], fields[i]);
      }
    }
    return cells;
  }

  private static Map<String, String> cellsOf(Result row) {
    Map<String, String> cells = new HashMap<>();
    for (Cell cell : row.rawCells()) {
      String family = Bytes.toString(CellUtil.cloneFamily(cell));
      String qualifier = Bytes.toString(CellUtil.cloneQualifier(cell));
      cells.put(family + ":" + qualifier, Bytes.toString(CellUtil.cloneValue(cell)));
    }
    cells.remove(FAMILY + ":_"); // The marker is the one cell that is no field.
    return cells;
  }

  private static void expectEqual(Object expected, Object actual) {
    if (!Objects.equals(expected, actual)) {
      throw new AssertionError("expected " + expected + " but found " + actual);
    }
  }
}
