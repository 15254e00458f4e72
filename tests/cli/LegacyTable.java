import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;

/** Creates the table that its argument names, and fills it as Java programs do. */
public final class LegacyTable {
  public static void main(String[] arguments) throws IOException {
    TableName name = TableName.valueOf(arguments[0]);
    TableDescriptorBuilder table = TableDescriptorBuilder.newBuilder(name);
    for (String family : List.of("d", "m", "seen")) {
      table.setColumnFamily(ColumnFamilyDescriptorBuilder.of(family));
    }
    List<Put> puts = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      Put put = new Put(Bytes.toBytes((long) i));
      add(put, "d", "userName", Bytes.toBytes("Zoë " + i));
      add(put, "d", "zip", Bytes.toBytes(String.format("%05d", i * 300)));
      add(put, "d", "QTY", Bytes.toBytes(Integer.toString(i - 5)));
      add(put, "d", "class", Bytes.toBytes(i - 5));
      add(put, "d", "total", Bytes.toBytes(i * 1000L - 5));
      add(put, "d", "score", Bytes.toBytes(i / 4.0));
      add(put, "d", "weight", Bytes.toBytes(i / 4f));
      add(put, "d", "paid", Bytes.toBytes(i % 2 == 1));
      add(put, "d", "price", Bytes.toBytes(BigDecimal.valueOf(i * 101, 2)));
      add(put, "d", "at", Bytes.toBytes(1389441600000L + i));
      add(put, "m", "total", Bytes.toBytes((short) i));
      add(put, "m", "a\"b\n\0c", new byte[] {(byte) 0xFF, 1, (byte) i});
      if (i % 100 == 7) {
        add(put, "m", "remark", Bytes.toBytes(i == 7 ? "" : "rare"));
      }
      add(put, "seen", "page" + i, Bytes.toBytes((long) i));
      puts.add(put);
    }
    try (Connection connection = ConnectionFactory.createConnection()) {
      connection.getAdmin().createTable(table.build(), new byte[][] {Bytes.toBytes(150L)});
      connection.getTable(name).put(puts);
    }
  }

  private static void add(Put put, String family, String qualifier, byte[] value) {
    put.addColumn(Bytes.toBytes(family), Bytes.toBytes(qualifier), value);
  }
}
