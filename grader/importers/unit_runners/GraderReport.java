import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.lang.annotation.Annotation;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes JUnit's verdicts as XML. The file is whole after each test, so a crash loses none. */
final class GraderReport {
    private static final String END = "</testsuite>\n";
    private static final Pattern WITH_POINTS =
            Pattern.compile("(?i)Graded?(Test)?|(Test)?(Points?|Weight|Score|Marks?)|MaxScore");
    private static final Pattern TAG_WITH_POINTS =
            Pattern.compile("(?i)(?:points?|weight|score|marks?)[:=_-](\\d+(?:\\.\\d+)?)");
    private static final String[] MEMBERS = {"max_score", "maxScore", "points", "weight", "value"};

    private final RandomAccessFile file;
    private boolean hasFailure;

    GraderReport(String path) throws IOException {
        file = new RandomAccessFile(path, "rw");
        append("<testsuite>\n");
    }

    /** The classes that were compiled. The public tests are run without the hidden ones. */
    static List<Class<?>> classesNamed(String[] names) {
        List<Class<?>> classes = new ArrayList<>();
        for (String name : names) {
            try {
                classes.add(Class.forName(name, false, GraderReport.class.getClassLoader()));
            } catch (ClassNotFoundException absent) {
                continue;
            }
        }
        return classes;
    }

    /** A test's points, from an annotation such as @GradedTest(max_score = 2). Null if none. */
    static String pointsOf(Collection<Annotation> annotations, Collection<String> tags) {
        for (Annotation annotation : annotations) {
            if (!WITH_POINTS.matcher(annotation.annotationType().getSimpleName()).matches()) {
                continue;
            }
            for (String name : MEMBERS) {
                try {
                    java.lang.reflect.Method member = annotation.annotationType().getMethod(name);
                    member.setAccessible(true);
                    Object value = member.invoke(annotation);
                    if (value instanceof Number) {
                        return value.toString();
                    }
                } catch (ReflectiveOperationException absent) {
                    continue;
                }
            }
        }
        for (String tag : tags) {
            Matcher matcher = TAG_WITH_POINTS.matcher(tag);
            if (matcher.matches()) {
                return matcher.group(1);
            }
        }
        return System.getProperty("usualPoints");
    }

    synchronized void add(String name, String points, Throwable fault, boolean isSkipped) {
        String inner = isSkipped ? "<skipped/>" : "";
        if (fault != null && !isSkipped) {
            hasFailure = true;
            String tag = fault instanceof AssertionError ? "failure" : "error";
            inner = "<" + tag + " message=\"" + escaped(describe(fault)) + "\"/>";
        }
        String worth = points == null ? "" : " points=\"" + points + "\"";
        append("<testcase name=\"" + escaped(name) + "\"" + worth + ">" + inner + "</testcase>\n");
    }

    /** Ends the JVM, even if a test has left a thread running. */
    void finish() {
        System.out.flush();
        Runtime.getRuntime().halt(hasFailure ? 1 : 0);
    }

    private static String describe(Throwable fault) {
        String message = fault.toString();
        if (fault instanceof AssertionError && fault.getMessage() != null) {
            message = fault.getMessage();
        }
        StringBuilder text = new StringBuilder(message.substring(0, Math.min(message.length(), 1500)));
        Arrays.stream(fault.getStackTrace())
                .filter(frame -> !frame.getClassName().matches("(java|jdk|sun|junit|org\\.junit)\\..*"))
                .filter(frame -> !frame.getClassName().startsWith("Grader"))
                .limit(3)
                .forEach(frame -> text.append("\n  at ").append(frame));
        return text.toString();
    }

    private static String escaped(String text) {
        String plain = text.replace("&", "&amp;").replace("<", "&lt;");
        return plain.replace("\"", "&quot;").replace("\n", "&#10;");
    }

    private void append(String text) {
        try {
            file.seek(Math.max(0, file.length() - END.length()));
            file.write((text + END).getBytes(StandardCharsets.UTF_8));
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
