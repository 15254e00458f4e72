import com.sun.management.OperatingSystemMXBean;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;

/** The official client, used by hand. run.py describes the commands on standard input. */
public final class JavaContestant {
  private static final byte[] FAMILY = Bytes.toBytes("baseinfo");
  private static final byte[] VALUE = Bytes.toBytes("V");
  private static final byte[][] COLUMNS = new byte[10][];
  private static final int GET_BATCH = 100;
  private static final int LOAD_BATCH = 2_000;
  private static final int PAGE = 20;
  private static final long SERIALS_PER_DAY = 1_000_000_000L;
  private static final long REVERSE = 40_000_000 * SERIALS_PER_DAY;

  static {
    Arrays.setAll(COLUMNS, i -> Bytes.toBytes("F" + i));
  }

  private record Record(String id, String[] fields) {}

  /** One call, which gives the number of rows that it moved. Blocking forms finish it at once. */
  private interface Caller {
    CompletableFuture<Integer> call() throws Exception;
  }

  private enum Style {
    THREADS,
    CALLBACKS
  }

  private record Form(Style style, int callers, Callable<Caller> newCaller) {}

  private final Connection blocking = ConnectionFactory.createConnection();
  private final AsyncConnection async = ConnectionFactory.createAsyncConnection().get();
  private final String prefix;
  private final Record[] samples;
  private final Map<String, TableName> tables = new HashMap<>();
  private final List<TableName> filled = new ArrayList<>();
  private final AtomicLong nextNumber = new AtomicLong();
  private final AtomicReference<Map.Entry<TableName, Record>> lastWrite = new AtomicReference<>();

  private Map<String, Form> forms() {
    Map<String, Form> forms = new LinkedHashMap<>();
    forms.put("get-1/blocking", new Form(Style.THREADS, 1, this::get));
    forms.put("get-1/async", new Form(Style.CALLBACKS, 1, this::getAsync));
    forms.put("get-64/blocking", new Form(Style.THREADS, 64, this::get));
    forms.put("get-64/async", new Form(Style.CALLBACKS, 64, this::getAsync));
    forms.put("get-batch/batched", new Form(Style.THREADS, 4, this::getBatch));
    forms.put("scan/blocking", new Form(Style.THREADS, 1, () -> scan(false)));
    forms.put("scan/async", new Form(Style.THREADS, 1, () -> scan(true)));
    forms.put("page/blocking", new Form(Style.THREADS, 8, this::page));
    forms.put("page/async", new Form(Style.CALLBACKS, 8, this::pageAsync));
    forms.put("page-scan/blocking", new Form(Style.THREADS, 8, this::pageByScan));
    forms.put("page-scan/async", new Form(Style.CALLBACKS, 8, this::pageByScanAsync));
    forms.put("put/blocking", new Form(Style.THREADS, 64, this::put));
    forms.put("put/async", new Form(Style.CALLBACKS, 64, this::putAsync));
    forms.put("add/blocking", new Form(Style.THREADS, 64, this::add));
    forms.put("add/async", new Form(Style.CALLBACKS, 64, this::addAsync));
    forms.put("load/batched", new Form(Style.THREADS, 1, this::load));
    forms.put("load/batched-in-4-threads", new Form(Style.THREADS, 4, this::load));
    return forms;
  }

  private Caller get() throws IOException {
    Table table = blocking.getTable(readTable());
    return () -> {
      int number = anyNumber();
      return done(checked(table.get(getOf(number)), number));
    };
  }

  private Caller getAsync() throws IOException {
    var table = async.getTable(readTable());
    return () -> {
      int number = anyNumber();
      return table.get(getOf(number)).thenApply(row -> checked(row, number));
    };
  }

  private Caller getBatch() throws IOException {
    Table table = blocking.getTable(readTable());
    return () -> {
      int[] numbers = ThreadLocalRandom.current().ints(GET_BATCH, 0, samples.length).toArray();
      Result[] rows = table.get(Arrays.stream(numbers).mapToObj(this::getOf).toList());
      for (int i = 0; i < GET_BATCH; i++) {
        checked(rows[i], numbers[i]);
      }
      return done(GET_BATCH);
    };
  }

  private Caller scan(boolean prefetch) throws IOException {
    TableName name = readTable();
    Table table = blocking.getTable(name);
    return () -> {
      int count = 0;
      try (ResultScanner rows =
          prefetch ? async.getTable(name).getScanner(new Scan()) : table.getScanner(new Scan())) {
        for (Result row : rows) {
          checked(row, count++);
        }
      }
      require(count == samples.length, "the scan missed rows");
      return done(count);
    };
  }

  /** Walks the pages from the newest to the oldest, again and again. */
  private final class Pager {
    private byte[] after = new byte[0];
    private int seen = 0;

    Scan nextEntries() {
      return new Scan().withStartRow(after, false).setLimit(PAGE).setReadType(Scan.ReadType.PREAD);
    }

    List<Get> getsOf(Iterable<Result> entries) {
      List<Get> gets = new ArrayList<>(PAGE);
      for (Result entry : entries) {
        gets.add(new Get(entry.value()));
        after = entry.getRow();
      }
      return gets;
    }

    Scan nextRows() {
      return nextEntries().setReversed(true);
    }

    int finishScan(List<Result> rows) {
      after = rows.get(rows.size() - 1).getRow();
      return finish(rows);
    }

    int finish(List<Result> rows) {
      require(rows.size() == Math.min(PAGE, samples.length - seen), "a page has the wrong size");
      for (Result row : rows) {
        checked(row, samples.length - ++seen);
      }
      if (seen == samples.length) {
        after = new byte[0];
        seen = 0;
      }
      return rows.size();
    }
  }

  private Caller page() throws IOException {
    Table table = blocking.getTable(pagedTable());
    Table index = blocking.getTable(table("PAGE_NEWEST"));
    Pager pager = new Pager();
    return () -> {
      try (ResultScanner entries = index.getScanner(pager.nextEntries())) {
        return done(pager.finish(Arrays.asList(table.get(pager.getsOf(entries)))));
      }
    };
  }

  private Caller pageAsync() throws IOException {
    var table = async.getTable(pagedTable());
    var index = async.getTable(table("PAGE_NEWEST"));
    Pager pager = new Pager();
    return () ->
        index
            .scanAll(pager.nextEntries())
            .thenCompose(entries -> table.getAll(pager.getsOf(entries)))
            .thenApply(pager::finish);
  }

  private Caller pageByScan() throws IOException {
    Table table = blocking.getTable(pagedTable());
    Pager pager = new Pager();
    return () -> {
      try (ResultScanner rows = table.getScanner(pager.nextRows())) {
        return done(pager.finishScan(Arrays.asList(rows.next(PAGE))));
      }
    };
  }

  private Caller pageByScanAsync() throws IOException {
    var table = async.getTable(pagedTable());
    Pager pager = new Pager();
    return () -> table.scanAll(pager.nextRows()).thenApply(pager::finishScan);
  }

  private Caller put() throws IOException {
    Table table = blocking.getTable(table("PUT"));
    return () -> {
      Record record = fresh();
      table.put(encode(record));
      return done(written(table.getName(), record));
    };
  }

  private Caller putAsync() throws IOException {
    var table = async.getTable(table("PUT"));
    return () -> {
      Record record = fresh();
      return table.put(encode(record)).thenApply(none -> written(table.getName(), record));
    };
  }

  private Caller add() throws IOException {
    Table serials = blocking.getTable(table("SERIAL"));
    Table index = blocking.getTable(table("ADD_NEWEST"));
    Table table = blocking.getTable(table("ADD"));
    return () -> {
      String day = today();
      long serial = serials.incrementColumnValue(Bytes.toBytes(day), FAMILY, VALUE, 1);
      Record record = ticket(day, serial);
      index.put(entryOf(record));
      table.put(encode(record));
      return done(written(table.getName(), record));
    };
  }

  private Caller addAsync() throws IOException {
    var serials = async.getTable(table("SERIAL"));
    var index = async.getTable(table("ADD_NEWEST"));
    var table = async.getTable(table("ADD"));
    return () -> {
      String day = today();
      return serials
          .incrementColumnValue(Bytes.toBytes(day), FAMILY, VALUE, 1)
          .thenApply(serial -> ticket(day, serial))
          .thenCompose(
              record ->
                  index
                      .put(entryOf(record))
                      .thenCompose(none -> table.put(encode(record)))
                      .thenApply(none -> written(table.getName(), record)));
    };
  }

  private Caller load() throws IOException {
    Table table = blocking.getTable(table("LOAD"));
    return () -> {
      List<Record> records = new ArrayList<>(LOAD_BATCH);
      while (records.size() < LOAD_BATCH) {
        records.add(fresh());
      }
      table.put(records.stream().map(JavaContestant::encode).toList());
      written(table.getName(), records.get(LOAD_BATCH - 1));
      return done(LOAD_BATCH);
    };
  }

  // Rows. They match those of record_forms.cpp.

  private static String padded(long number, int width) {
    String digits = Long.toString(number);
    return "0".repeat(width - digits.length()) + digits;
  }

  private static Record sample(int number) {
    String[] fields = new String[COLUMNS.length];
    Arrays.setAll(fields, i -> "value-" + i + "-" + number);
    return new Record("R" + padded(number, 10), fields);
  }

  private String[] fieldsOf(long number) {
    return samples[(int) (number % samples.length)].fields();
  }

  private Record fresh() {
    long number = nextNumber.getAndIncrement();
    return new Record("R" + padded(number, 10), fieldsOf(number));
  }

  private Record ticket(String day, long serial) {
    return new Record("T" + day + padded(serial, 9), fieldsOf(serial - 1));
  }

  private static String today() {
    return LocalDate.now(ZoneOffset.UTC).format(DateTimeFormatter.BASIC_ISO_DATE);
  }

  private int anyNumber() {
    return ThreadLocalRandom.current().nextInt(samples.length);
  }

  private Get getOf(int number) {
    return new Get(Bytes.toBytes(samples[number].id()));
  }

  private static Put encode(Record record) {
    Put put = new Put(Bytes.toBytes(record.id()), true);
    for (int i = 0; i < COLUMNS.length; i++) {
      put.addColumn(FAMILY, COLUMNS[i], Bytes.toBytes(record.fields()[i]));
    }
    return put;
  }

  private static Put entryOf(Record record) {
    String reversed = "T" + (REVERSE - Long.parseLong(record.id().substring(1)));
    return new Put(Bytes.toBytes(reversed), true)
        .addColumn(FAMILY, VALUE, Bytes.toBytes(record.id()));
  }

  /** Takes a field's position from its qualifier's digit, which is quicker than getValue. */
  private static Record decode(Result row) {
    String[] fields = new String[COLUMNS.length];
    for (Cell cell : row.rawCells()) {
      fields[cell.getQualifierArray()[cell.getQualifierOffset() + 1] - '0'] =
          Bytes.toString(cell.getValueArray(), cell.getValueOffset(), cell.getValueLength());
    }
    return new Record(Bytes.toString(row.getRow()), fields);
  }

  private int checked(Result row, int number) {
    require(Arrays.equals(decode(row).fields(), fieldsOf(number)), "a row has the wrong fields");
    return 1;
  }

  private int written(TableName table, Record record) {
    lastWrite.lazySet(Map.entry(table, record));
    return 1;
  }

  private void checkLastWrite() throws IOException {
    var write = lastWrite.getAndSet(null);
    if (write != null) {
      Record record = write.getValue();
      Result row = blocking.getTable(write.getKey()).get(new Get(Bytes.toBytes(record.id())));
      require(Arrays.equals(decode(row).fields(), record.fields()), "a write was lost");
    }
  }

  // Tables, made on first use.

  private TableName table(String name) throws IOException {
    if (!tables.containsKey(name)) {
      tables.put(name, TableName.valueOf(prefix + name));
      try (Admin admin = blocking.getAdmin()) {
        admin.createTable(
            TableDescriptorBuilder.newBuilder(tables.get(name))
                .setColumnFamily(ColumnFamilyDescriptorBuilder.of(FAMILY))
                .build());
      }
    }
    return tables.get(name);
  }

  private TableName filledTable(String name, IntFunction<Put> row) throws IOException {
    if (!tables.containsKey(name)) {
      filled.add(table(name));
      try (var mutator = blocking.getBufferedMutator(table(name))) {
        for (int number = 0; number < samples.length; number++) {
          mutator.mutate(row.apply(number));
        }
      }
    }
    return table(name);
  }

  private TableName readTable() throws IOException {
    return filledTable("READ", number -> encode(samples[number]));
  }

  private TableName pagedTable() throws IOException {
    filledTable("PAGE_NEWEST", number -> entryOf(ticket("20140111", number + 1)));
    return filledTable("PAGE", number -> encode(ticket("20140111", number + 1)));
  }

  // Timing.

  private static CompletableFuture<Integer> done(int rows) {
    return CompletableFuture.completedFuture(rows);
  }

  private static void require(boolean condition, String complaint) {
    if (!condition) {
      throw new IllegalStateException(complaint);
    }
  }

  /** Calls again whenever a call ends, until the deadline, and gives `total` the rows moved. */
  private static void repeat(
      Caller caller, long deadline, long rows, CompletableFuture<Long> total) {
    try {
      do {
        CompletableFuture<Integer> call = caller.call();
        if (!call.isDone()) {
          long before = rows;
          call.whenComplete(
              (moved, failure) -> {
                if (failure != null) {
                  total.completeExceptionally(failure);
                } else if (System.nanoTime() < deadline) {
                  repeat(caller, deadline, before + moved, total);
                } else {
                  total.complete(before + moved);
                }
              });
          return;
        }
        rows += call.get();
      } while (System.nanoTime() < deadline);
      total.complete(rows);
    } catch (Exception failure) {
      total.completeExceptionally(failure);
    }
  }

  private String run(Form form, double seconds) throws Exception {
    List<Caller> callers = new ArrayList<>();
    while (callers.size() < form.callers()) {
      callers.add(form.newCaller().call());
    }
    var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    long cpuStart = system.getProcessCpuTime();
    long start = System.nanoTime();
    List<CompletableFuture<Long>> totals = new ArrayList<>();
    for (Caller caller : callers) {
      CompletableFuture<Long> total = new CompletableFuture<>();
      totals.add(total);
      Runnable work = () -> repeat(caller, start + (long) (seconds * 1e9), 0, total);
      if (form.style() == Style.THREADS) {
        new Thread(work).start();
      } else {
        work.run();
      }
    }
    long rows = totals.stream().mapToLong(CompletableFuture::join).sum();
    double elapsed = (System.nanoTime() - start) / 1e9;
    double cpu = (system.getProcessCpuTime() - cpuStart) / 1e9;
    checkLastWrite();
    return rows + " " + elapsed + " " + cpu;
  }

  private JavaContestant(String prefix, int rows) throws Exception {
    this.prefix = prefix;
    samples = new Record[rows];
    Arrays.setAll(samples, JavaContestant::sample);
  }

  private void serve() throws Exception {
    Map<String, Form> forms = forms();
    System.out.println(String.join(" ", forms.keySet()));
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String command; (command = input.readLine()) != null; ) {
      String[] words = command.split(" ");
      StringBuilder reply =
          new StringBuilder(run(forms.get(words[0]), Double.parseDouble(words[1])));
      filled.forEach(table -> reply.append(" ").append(table));
      filled.clear();
      System.out.println(reply);
    }
  }

  public static void main(String[] arguments) {
    // The client's threads would keep the process alive after main.
    try {
      new JavaContestant(arguments[0], Integer.parseInt(arguments[1])).serve();
      System.exit(0);
    } catch (Exception failure) {
      failure.printStackTrace();
      System.exit(1);
    }
  }
}
