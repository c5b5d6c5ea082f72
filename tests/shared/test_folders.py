from shared.folders import inner_mode


def test_a_folder_within_a_home_is_private_and_on_windows_inherits_the_homes_access_list():
    assert inner_mode("linux") == 0o700
    assert inner_mode("win32") != 0o700
