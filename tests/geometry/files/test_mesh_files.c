/* Mesh and height files as tools save them. */
#include <string.h>

#include "geometry/files/mesh_file.h"
#include "support/check.h"

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
#define FACET                                                                                      \
    "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 "                      \
    "0\nendloop\nendfacet\n"

/* Every triangle must face +z. */
static void check_area(const char *bytes, size_t size, double area)
{
    PsPolygons polygons = {0};
    PsError error;
    if (ps_mesh_file_read("part.stl", bytes, size, &polygons, &error) != PS_OK)
        fail_msg("%s", error.message);
    PsSurface surface = ps_polygons_surface(&polygons);
    double sum = 0;
    for (size_t i = 0; i < surface.triangle_count; i++) {
        const uint32_t *corners = surface.triangles[i];
        PsVec3 start = surface.vertices[corners[0]];
        PsVec3 twice = ps_cross(ps_subtract(surface.vertices[corners[1]], start),
                                ps_subtract(surface.vertices[corners[2]], start));
        assert_true(twice.z >= 0);
        sum += twice.z / 2;
    }
    assert_near(sum, area, 1e-12);
    ps_polygons_free(&polygons);
}

static void check_message(const PsError *error, const char *start)
{
    if (strncmp(error->message, start, strlen(start)) != 0)
        fail_msg("'%s' does not start with '%s'", error->message, start);
}

static void check_refused(const char *bytes, size_t size, const char *message)
{
    PsPolygons polygons = {0};
    PsError error;
    assert_int_equal(ps_mesh_file_read("part.stl", bytes, size, &polygons, &error), PS_BAD_INPUT);
    check_message(&error, message);
    ps_polygons_free(&polygons);
}

TEST(every_spelling_of_one_triangle_is_read)
{
    static const char *const files[] = {
        TRIANGLE "f 1 2 3",
        TRIANGLE "vt 0 0\nvn 0 0 1\ng top\nusemtl red\ns off\nf 1/1/1 2//1 3/1\nl 1 2\n",
        "v 9 9 9\n" TRIANGLE "f -3 -2 -1 # the top\n",
        "\xef\xbb\xbfv 0 0 0 1\r\nv\t+1.0E+00 0 0 0.5 0.5 0.5\r\n\r\n V 0 1. -.0\r\nf 1 "
        "\\\r\n2\\\r\n 3\r\n",
        "v 0,0 0,0 0,0\rv 0,5 0 0\rv 0 2,000000 0\rf 1 2 3\r",
        "solid my part\n" FACET "endsolid my part\n",
        "solid a\nendsolid a\nsolid\n" FACET "endsolid\n\x1a",
        ("SOLID\nFACET NORMAL -1.#IND nan nan OUTER LOOP VERTEX 0 0 0 VERTEX 1 0 0 VERTEX 0 1 0\n"
         "END LOOP\nEND FACET\nEND SOLID"),
    };
    for (size_t i = 0; i < PS_COUNT_OF(files); i++)
        check_area(files[i], strlen(files[i]), 0.5);
    char wide[100] = "\xff\xfe";
    for (size_t i = 0; files[0][i]; i++)
        wide[2 + 2 * i] = files[0][i];
    check_area(wide, 2 + 2 * strlen(files[0]), 0.5);
}

TEST(a_concave_polygon_is_not_filled_in)
{
    const char *u_shape = "v 0 0 0\nv 3 0 0\nv 3 2 0\nv 2 2 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\n"
                          "v 0 1 0\nf 3 4 5 6 7 8 9 1 2\n";
    check_area(u_shape, strlen(u_shape), 5);
}

TEST(binary_stl_is_known_by_its_size)
{
    char bytes[84 + 2 * 50] = "solid but binary";
    const float corners[9] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    memcpy(bytes + 96, corners, sizeof corners);
    check_area(bytes, 134, 0.5);
    bytes[80] = 2;
    check_area(bytes, sizeof bytes, 0.5);
    check_refused(bytes, 150, "part.stl is cut off: it announces 2 triangles, but holds 1");
    memset(bytes + 96, 0xff, 4);
    check_refused(bytes, sizeof bytes, "part.stl: triangle 1 has a corner that is not");
}

TEST(faults_name_the_line_and_the_cause)
{
    static const char *const faults[][2] = {
        {" \n", "part.stl is empty"},
        {"ply\nformat ascii 1.0\n", "part.stl has no vertices"},
        {"version https://git-lfs.github.com/spec/v1\n", "part.stl is only a Git LFS pointer"},
        {TRIANGLE "f 1 2 4\n", "part.stl:4: the index 4 is out of range"},
        {TRIANGLE "f 0 1 2\n", "part.stl:4: the index 0 is out of range"},
        {TRIANGLE "f 1 2 -4\n", "part.stl:4: the index -4 is out of range"},
        {TRIANGLE "f 1 2 x\n", "part.stl:4: 'x' is not a vertex index"},
        {TRIANGLE "f 1 2",
         "part.stl:4: a face needs at least 3 corners, but has 2; the file is cut"},
        {"\r\nv 0 nan 0\n", "part.stl:2: 'nan' is not a finite number"},
        {"v 1 2", "part.stl:1: a vertex needs 3 numbers"},
        {"solid\n" FACET, "part.stl:8: the file is cut off"},
    };
    for (size_t i = 0; i < PS_COUNT_OF(faults); i++)
        check_refused(faults[i][0], strlen(faults[i][0]), faults[i][1]);
    PsError error;
    assert_int_equal(ps_mesh_file_read("wing.msh", "\4\0\0", 4, &(PsPolygons){0}, &error),
                     PS_BAD_INPUT);
    check_message(&error, "wing.msh is in the MSH format");
}

TEST(every_spelling_of_a_table_of_heights_is_read)
{
    static const char *const files[] = {
        "0,0.5,1\n2,-3,4\n",
        "\xef\xbb\xbfsep=;\r\nSurvey 2024;;\r\na;b;c\r\n;;\r\n0;0,5;1;\r\n\r\n2;-3;4;\r\n;;\r\n",
        "# heights\n#new!\n  0.0e0   5e-1  1\n  2  -3  +4",
        "0\t0,5\t1\r2\t-3\t4\r",
        "\"0\",\"0,5\",\"1\"\n 2 , -3 , 4 \n",
        "0,5e\u22121,1\n2,\u22123,4\n",
        "H\366he\n0;0,5;1\n2;\2263;4\n",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",0,0.5,1\n\"2\",2,-3,4\n",
        "\"a\" \"b\" \"c\"\n\"1\" 0 0.5 1\n\"2\" 2 -3 4\n",
        "V1 V2 V3\n1 0 0.5 1\n2 2 -3 4\n",
        "\"1\",0,0.5,1\n\"2\",2,-3,4\n",
        ",a,b,c\n0,0,0.5,1\n1,2,-3,4\n",
        "\ta\tb\tc\nnorth\t0\t0.5\t1\nsouth\t2\t-3\t4\n",
        "Unnamed: 0,a,b,c\n0,0,0.5,1\n1,2,-3,4\n",
        "my hill\n0 0.5 1\n2 -3 4\n",
    };
    const double want[] = {0, 0.5, 1, 2, -3, 4};
    for (size_t i = 0; i < PS_COUNT_OF(files); i++) {
        PsDoubleArray heights = {0};
        size_t columns;
        assert_ok(
            ps_height_file_read("hill.csv", files[i], strlen(files[i]), &heights, &columns, NULL));
        assert_int_equal(columns, 3);
        assert_int_equal(heights.count, 6);
        assert_memory_equal(heights.items, want, sizeof want);
        ps_array_free(&heights);
    }
}

TEST(a_faulty_table_is_never_guessed_at)
{
    static const char *const faults[][2] = {
        {"0,1\n2\n", "hill.csv:2: this row has 1 heights, but the first has 2"},
        {"0,1,2\n0.5,2.0,1.0\n3.0,1.5,0.0\n", "hill.csv: the first row counts the columns"},
        {"y,a,b\n0,0.5,2.0\n1,1.0,3.0\n2,0.0,1.5\n", "hill.csv: the first column counts the rows"},
        {"0,1\n####,1\n2,3\n", "hill.csv:2: '####' is a spreadsheet's error"},
        {"ncols 2\nNODATA_value -9999\n1 2\n3 -9999\n",
         "hill.csv:4: '-9999' in column 2 is the NO"},
        {",0,1\n0,5,5\n", "hill.csv:1: column 1 is empty"},
        {"O,1,2\n0,1,2\n", "hill.csv:1: 'O' in column 1"},
        {"nan,nan\n0,1\n", "hill.csv:1: 'nan' in column 1"},
        {"0,\"1,250\"\n", "hill.csv:1: the comma of '1,250'"},
        {"a,b,c\n0,1,\n2,3,\n", "hill.csv:2: column 3 has a name but no height"},
        {"0,1\n#DIV/0!,2\n3,4\n", "hill.csv:2: '#DIV/0!' is a spreadsheet's error"},
        {"0\t1\t#N/A\n2\t3\t#N/A\n", "hill.csv:1: '#N/A' is a spreadsheet's error"},
        {"NA,NA\n0,1\n", "hill.csv:1: 'NA' in column 1"},
        {"a,b\nnull,?\n0,1\n", "hill.csv:2: 'null' in column 1"},
        {"(5),(5)\n0,1\n", "hill.csv:1: '(5)' in column 1"},
        {"\u20145,\u20145\n0,1\n", "hill.csv:1: '???5' in column 1"},
        {"   a  b\n0  5  5\n1  5  5\n", "hill.csv: the first column counts the rows"},
        {",a,b\n0,5,5\n1,,\n", "hill.csv:3: this row has 0 heights"},
        {"0,\u2014 1\n",
         "hill.csv:1: '??? 1' in column 2 is not a finite number; it holds a character"},
        {"x,z\n", "hill.csv has no row of heights"},
    };
    for (size_t i = 0; i < PS_COUNT_OF(faults); i++) {
        PsDoubleArray heights = {0};
        size_t columns;
        PsError error;
        assert_int_equal(ps_height_file_read("hill.csv", faults[i][0], strlen(faults[i][0]),
                                             &heights, &columns, &error),
                         PS_BAD_INPUT);
        check_message(&error, faults[i][1]);
        ps_array_free(&heights);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_of_one_triangle_is_read),
        cmocka_unit_test(a_concave_polygon_is_not_filled_in),
        cmocka_unit_test(binary_stl_is_known_by_its_size),
        cmocka_unit_test(faults_name_the_line_and_the_cause),
        cmocka_unit_test(every_spelling_of_a_table_of_heights_is_read),
        cmocka_unit_test(a_faulty_table_is_never_guessed_at),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
