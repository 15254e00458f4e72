import com.flipkart.hbaseobjectmapper.AbstractHBDAO;
import com.flipkart.hbaseobjectmapper.Family;
import com.flipkart.hbaseobjectmapper.Flag;
import com.flipkart.hbaseobjectmapper.HBColumn;
import com.flipkart.hbaseobjectmapper.HBColumnMultiVersion;
import com.flipkart.hbaseobjectmapper.HBRecord;
import com.flipkart.hbaseobjectmapper.HBTable;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * A Java program beside hbdao, which knows nothing of it.
 *
 * <pre>
 * write-citizens COUNTRY    store the sample citizens with hbase-orm
 * read-citizens COUNTRY     fail unless hbase-orm reads the samples there
 * add-agent TABLE APP ID    add one agent to an application, and list them all
 * claim TABLE JOBS          claim what jobs it can with checkAndPut, and list them
 * describe TABLE...         print each table's options
 * </pre>
 */
@SuppressWarnings("serial")
public final class Neighbour {
  public static void main(String[] arguments) throws Exception {
    try (Connection connection = ConnectionFactory.createConnection()) {
      switch (arguments[0]) {
        case "write-citizens" -> writeCitizens(connection, arguments[1]);
        case "read-citizens" -> readCitizens(connection, arguments[1]);
        case "add-agent" -> addAgent(open(connection, arguments[1]), arguments[2], arguments[3]);
        case "claim" -> claim(open(connection, arguments[1]), Integer.parseInt(arguments[2]));
        case "describe" -> {
          for (String table : List.of(arguments).subList(1, arguments.length)) {
            describe(connection, TableName.valueOf(table));
          }
        }
        default -> throw new IllegalArgumentException("no command " + arguments[0]);
      }
    }
  }

  private static Table open(Connection connection, String table) throws IOException {
    return connection.getTable(TableName.valueOf(table));
  }

  public static final class Dependents implements Serializable {
    public Integer spouse;
    public List<Integer> children;

    @Override
    public String toString() {
      return spouse + " " + children;
    }
  }

  public static final class Contact implements Serializable {
    public String name;
    public Integer number;

    static Contact of(String name, int number) {
      Contact contact = new Contact();
      contact.name = name;
      contact.number = number;
      return contact;
    }

    @Override
    public String toString() {
      return name + " " + number;
    }
  }

  @HBTable(
      namespace = "govt",
      name = "citizens",
      families = {@Family(name = "main"), @Family(name = "optional", versions = 10)})
  public static final class Citizen implements HBRecord<String> {
    private String key;

    @HBColumn(family = "main", column = "name") private String name;
    @HBColumn(family = "optional", column = "age") private Short age;
    @HBColumn(family = "optional", column = "salary") private Integer salary;
    @HBColumn(family = "optional", column = "iph") private Boolean hasPassport;
    @HBColumn(family = "optional", column = "f1") private Float f1;
    @HBColumn(family = "optional", column = "f2") private Double f2;
    @HBColumn(family = "optional", column = "f3") private Long f3;
    @HBColumn(family = "optional", column = "f4") private BigDecimal f4;

    @HBColumn(
        family = "optional",
        column = "pincode",
        codecFlags = {@Flag(name = "serializeAsString", value = "true")})
    private Integer pincode;

    @HBColumnMultiVersion(family = "optional", column = "phone_number")
    private NavigableMap<Long, Integer> phones;

    @HBColumn(family = "optional", column = "codecFlags") private Map<String, Integer> flags;
    @HBColumn(family = "optional", column = "dependents") private Dependents dependents;
    @HBColumn(family = "optional", column = "emergency_contacts_1") private List<Contact> contacts;

    @HBColumn(family = "optional", column = "emergency_contacts_2")
    private Map<String, Contact> contactsByRole;

    @Override
    public String composeRowKey() {
      return key;
    }

    @Override
    public void parseRowKey(String rowKey) {
      key = rowKey;
    }

    @Override
    public String toString() {
      return Arrays.asList(key, name, age, salary, hasPassport, f1, f2, f3, f4, pincode, phones,
              flags, dependents, contacts, contactsByRole).toString();
    }
  }

  private static final class Citizens extends AbstractHBDAO<String, Citizen> {
    Citizens(Connection connection) {
      super(connection);
    }
  }

  private static List<Citizen> samples(String country) {
    List<Citizen> all = new ArrayList<>();
    for (int sign : new int[] {1, -1}) {
      Citizen full = new Citizen();
      full.key = country + "#" + (100 + sign);
      full.name = "Zoë \"中\"";
      full.age = (short) (30 * sign);
      full.salary = 30_000 * sign;
      full.hasPassport = sign > 0;
      full.f1 = 2.3f * sign;
      full.f2 = 4.33e34 * sign;
      full.f3 = sign > 0 ? Long.MAX_VALUE : Long.MIN_VALUE;
      full.f4 = new BigDecimal("123456789012345678901234.50").multiply(BigDecimal.valueOf(sign));
      full.pincode = 560_034 * sign;
      full.phones = new TreeMap<>(Map.of(1_000L, 5 * sign, 2_000L, 6, 3_000L, 7));
      full.flags = new TreeMap<>(Map.of("a", sign, "é\n", 2));
      full.dependents = new Dependents();
      full.dependents.spouse = sign > 0 ? 7 : null;
      full.dependents.children = sign > 0 ? List.of(8, 9) : List.of();
      full.contacts = List.of(Contact.of("north", sign), Contact.of("south", 2));
      full.contactsByRole = Map.of("desk", Contact.of("east", 3));
      all.add(full);
    }
    Citizen bare = new Citizen();
    bare.key = country + "#7";
    bare.name = "only";
    all.add(bare);
    return all;
  }

  private static void writeCitizens(Connection connection, String country) throws IOException {
    new Citizens(connection).persist(samples(country));
  }

  private static void readCitizens(Connection connection, String country) throws IOException {
    for (Citizen wanted : samples(country)) {
      String found = String.valueOf(new Citizens(connection).get(wanted.key, 10));
      if (!found.equals(wanted.toString())) {
        throw new IllegalStateException(found + " should be " + wanted);
      }
      System.out.println(wanted.key);
    }
  }

  private static void addAgent(Table table, String application, String id) throws IOException {
    byte[] row = Bytes.toBytes(application);
    byte[] family = Bytes.toBytes("Agents");
    table.put(new Put(row).addColumn(family, Bytes.toBytes(id), Bytes.toBytes((short) 1010)));
    table.get(new Get(row)).listCells().forEach(cell -> System.out.println(
        Bytes.toString(CellUtil.cloneQualifier(cell)) + " " + Bytes.toShort(CellUtil.cloneValue(cell))));
  }

  @SuppressWarnings("deprecation")
  private static void claim(Table table, int jobs) throws IOException {
    byte[] family = Bytes.toBytes("j");
    byte[] stage = Bytes.toBytes("STAGE");
    List<Integer> numbers = IntStream.range(0, jobs).boxed().toList();
    // Three workers, each going through all jobs.
    IntStream.range(0, 3).parallel().forEach(worker -> numbers.forEach(number -> {
      byte[] row = Bytes.toBytes("job" + number);
      Put put = new Put(row).addColumn(family, stage, Bytes.toBytes("claimed"))
          .addColumn(family, Bytes.toBytes("WORKER"), Bytes.toBytes("java"));
      try {
        if (table.checkAndPut(row, family, stage, Bytes.toBytes("waiting"), put)) {
          System.out.println("job" + number);
        }
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
    }));
  }

  private static void describe(Connection connection, TableName name) throws IOException {
    TableDescriptor table = connection.getAdmin().getDescriptor(name);
    System.out.println("splits=" + Arrays.stream(connection.getRegionLocator(name).getStartKeys())
        .skip(1).map(Bytes::toStringBinary).toList());
    System.out.println("policy=" + table.getRegionSplitPolicyClassName()
        + " prefix=" + table.getValue("KeyPrefixRegionSplitPolicy.prefix_length")
        + " filesize=" + table.getMaxFileSize());
    System.out.println("coprocessors="
        + table.getCoprocessorDescriptors().stream().map(each -> each.getClassName()).toList());
    for (ColumnFamilyDescriptor family : table.getColumnFamilies()) {
      System.out.println(family.getNameAsString() + " versions=" + family.getMaxVersions()
          + " ttl=" + family.getTimeToLive() + " compression=" + family.getCompressionType()
          + " bloom=" + family.getBloomFilterType() + " memory=" + family.isInMemory()
          + " block=" + family.getBlocksize() + " encoding=" + family.getDataBlockEncoding()
          + " cache=" + family.isBlockCacheEnabled());
    }
  }
}
