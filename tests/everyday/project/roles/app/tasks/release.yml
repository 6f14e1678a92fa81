---
- name: Look for a finished install
  ansible.builtin.stat:
    path: "{{ app_release_dir }}/.installed"
  register: app_marker

- name: Install a new release
  when: not app_marker.stat.exists
  block:
    - name: Create the release directory
      ansible.builtin.file:
        path: "{{ app_release_dir }}"
        state: directory
        mode: "0755"

    - name: Download the archive
      ansible.builtin.get_url:
        url: "{{ app_archive_url }}"
        dest: "{{ app_release_dir }}.tar.gz"
        checksum: "sha256:{{ app_archive_url }}.sha256"
        mode: "0644"
      register: app_download

    - name: Unpack the archive
      ansible.builtin.unarchive:
        src: "{{ app_download.dest }}"
        dest: "{{ app_release_dir }}"
        remote_src: true
        extra_opts: [--strip-components=1]

    - name: Install Python dependencies
      ansible.builtin.pip:
        requirements: "{{ app_release_dir }}/requirements.txt"
        virtualenv: "{{ app_release_dir }}/venv"
        virtualenv_command: python3 -m venv

    - name: Run migrations
      ansible.builtin.command:
        cmd: "{{ app_release_dir }}/venv/bin/python manage.py migrate"
        chdir: "{{ app_release_dir }}"
      environment:
        ORDERDESK_CONFIG: "{{ app_config_dir }}/config.toml"
      become: true
      become_user: "{{ app_user }}"
      register: app_migrate
      changed_when: "'No migrations to apply' not in app_migrate.stdout"

    - name: Mark the install as finished
      ansible.builtin.copy:
        content: "{{ app_version }}\n"
        dest: "{{ app_release_dir }}/.installed"
        mode: "0644"

- name: Switch to the release
  ansible.builtin.file:
    src: "{{ app_release_dir }}"
    dest: "{{ app_root }}/current"
    state: link
  notify: Restart orderdesk
