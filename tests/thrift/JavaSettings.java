import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;

/** JavaSettings TABLE: creates it as a Java admin might, if it is missing. Prints its settings. */
public final class JavaSettings {
  public static void main(String[] arguments) throws IOException {
    TableName name = TableName.valueOf(arguments[0]);
    try (Connection connection = ConnectionFactory.createConnection();
        Admin admin = connection.getAdmin()) {
      if (!admin.tableExists(name)) {
        admin.createTable(
            TableDescriptorBuilder.newBuilder(name)
                .setDurability(Durability.ASYNC_WAL)
                .setValue("OWNER", "java")
                .setColumnFamily(family("free").setValue("COLOUR", "red").build())
                .setColumnFamily(family("typed").setBlockCacheEnabled(false).build())
                .build());
      }
      TableDescriptor table = admin.getDescriptor(name);
      print("table", table.getValues());
      for (ColumnFamilyDescriptor family : table.getColumnFamilies()) {
        print(family.getNameAsString(), family.getValues());
        print(family.getNameAsString() + " configuration", family.getConfiguration());
      }
    }
  }

  private static ColumnFamilyDescriptorBuilder family(String name) {
    return ColumnFamilyDescriptorBuilder.newBuilder(Bytes.toBytes(name))
        .setMaxVersions(2)
        .setMinVersions(1)
        .setConfiguration("hbase.hstore.blockingStoreFiles", "33");
  }

  private static void print(String owner, Map<?, ?> settings) {
    new TreeMap<Object, Object>(settings)
        .forEach((key, value) -> System.out.println(owner + " " + key + "=" + value));
  }
}
